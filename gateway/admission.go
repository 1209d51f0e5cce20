package gateway

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
)

var errOverloaded = &payment.UnavailableError{Message: "too many calls are under way"}

// AdmissionConfig holds the dependencies of an Admission.
type AdmissionConfig struct {
	// MaxCalls bounds the calls in progress, and with them every queue behind the pipeline.
	MaxCalls     int64
	GetCatalog   func() *tools.Catalog
	IsToolPaused func(name string) bool
	Challenger   *Challenger
}

// Admission decides, without I/O, whether this replica can start a call.
type Admission struct {
	config      AdmissionConfig
	concurrency *semaphore.Weighted
}

// NewAdmission returns an Admission with no call in progress.
func NewAdmission(config AdmissionConfig) *Admission {
	return &Admission{config: config, concurrency: semaphore.NewWeighted(config.MaxCalls)}
}

// CheckReady returns the error that a new payment would get for every tool, or nil.
func (a *Admission) CheckReady(context.Context) error {
	challenger := a.config.Challenger
	if err := challenger.checkReady(); err != nil {
		return err
	}
	if err := a.acquire(); err != nil {
		return err
	}
	a.release()
	// A rising gas price disables the most expensive tool last.
	if tool := a.config.GetCatalog().FindMostExpensive(); tool != nil {
		return challenger.checkQuote(NewQuote(tool))
	}
	return nil
}

// acquire counts a call against MaxCalls until release, or returns errOverloaded.
func (a *Admission) acquire() error {
	if !a.concurrency.TryAcquire(1) {
		return errOverloaded
	}
	return nil
}

func (a *Admission) release() { a.concurrency.Release(1) }

// checkTool returns an error if tool is nil, paused or unavailable.
func (a *Admission) checkTool(tool *tools.Tool) error {
	if tool == nil {
		return ErrUnknownTool
	}
	if a.config.IsToolPaused(string(tool.Name)) {
		return &payment.UnavailableError{Message: "the operator has paused this tool"}
	}
	if err := tool.CheckAvailable(); err != nil {
		return &payment.UnavailableError{Message: err.Error()}
	}
	return nil
}
