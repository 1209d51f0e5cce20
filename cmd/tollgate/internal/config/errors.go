package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// maxErrorLines bounds the distinct errors that are reported for one file.
const maxErrorLines = 20

// referenceErrors has one error for each variable reference in a value that cannot be expanded.
type referenceErrors []error

func (e referenceErrors) Error() string { return errors.Join(e...).Error() }

// errorGroup is the first occurrence of an error, and the number of its repetitions.
type errorGroup struct {
	first       error
	repeatCount int
}

// errorSummary groups errors that have the same cause.
type errorSummary struct {
	groups  []*errorGroup
	byCause map[string]*errorGroup
}

// summarizeErrors reports each distinct error in a tree of joined errors once, at its first position.
// An imported file repeats a variable in every tool. It returns nil if err is nil.
func summarizeErrors(err error) error {
	if err == nil {
		return nil
	}
	summary := errorSummary{byCause: map[string]*errorGroup{}}
	summary.addError(err)
	var lines []string
	for _, group := range summary.groups[:min(len(summary.groups), maxErrorLines)] {
		line := group.first.Error()
		if group.repeatCount > 0 {
			line += fmt.Sprintf(" (%d occurrences)", group.repeatCount+1)
		}
		lines = append(lines, line)
	}
	if omittedCount := len(summary.groups) - maxErrorLines; omittedCount > 0 {
		lines = append(lines, fmt.Sprintf("and %d more errors", omittedCount))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (s *errorSummary) addError(err error) {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		for _, inner := range joined.Unwrap() {
			s.addError(inner)
		}
		return
	}
	setting, isSetting := errors.AsType[*yamldoc.Error](err)
	if !isSetting {
		s.addToGroup(err.Error(), err)
		return
	}
	references, isReference := errors.AsType[referenceErrors](setting.Cause)
	if !isReference {
		s.addToGroup(setting.Key+": "+setting.Cause.Error(), err)
	}
	for _, cause := range references {
		single := *setting
		single.Cause = cause
		s.addToGroup(cause.Error(), &single)
	}
}

func (s *errorSummary) addToGroup(cause string, err error) {
	if group := s.byCause[cause]; group != nil {
		group.repeatCount++
		return
	}
	s.byCause[cause] = &errorGroup{first: err}
	s.groups = append(s.groups, s.byCause[cause])
}
