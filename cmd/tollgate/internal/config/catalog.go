package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// BuildCatalog compiles the tools to serve. previous is the catalog in use, or nil at startup.
// A file that has errors keeps its tools from previous, and a name stays with the file that has it there.
func (s *Settings) BuildCatalog(previous *tools.Catalog) (*tools.Catalog, error) {
	if len(s.ToolFiles) == 0 {
		return tools.NewCatalog(s.Tools)
	}
	selection := selectTools(s.ToolFiles, previous)
	catalog, err := tools.NewCatalog(selection.definitions)
	if err != nil {
		return nil, err
	}
	return catalog.WithFiles(selection.filePaths, selection.fileErrors), nil
}

// ListFileErrors returns the errors that a gateway that starts with these settings reports for its tool files.
func (s *Settings) ListFileErrors() []tools.FileError {
	return selectTools(s.ToolFiles, nil).fileErrors
}

// toolSelection is the tools of all files, with each name assigned to at most one file.
type toolSelection struct {
	definitions []tools.Definition
	filePaths   map[tools.Name]string
	fileErrors  []tools.FileError
}

// nameClaim is one file's definition of a tool name.
type nameClaim struct {
	file  *ToolFile
	entry toolEntry
}

// selectTools merges the files. The result does not depend on their order, except for the order of its lists.
func selectTools(files []ToolFile, previous *tools.Catalog) toolSelection {
	previousPaths, previousEntries := indexCatalog(previous)
	entriesByFile, claims := make([][]toolEntry, len(files)), map[tools.Name][]nameClaim{}
	for i := range files {
		file := &files[i]
		entriesByFile[i] = file.entries
		if file.err != nil {
			entriesByFile[i] = previousEntries[file.path]
		}
		for _, entry := range entriesByFile[i] {
			claims[entry.Name] = append(claims[entry.Name], nameClaim{file, entry})
		}
	}
	selection := toolSelection{filePaths: map[tools.Name]string{}}
	for i := range files {
		file := &files[i]
		errs, retainedCount := []error{file.err}, 0
		for _, entry := range entriesByFile[i] {
			if err := checkClaim(file, claims[entry.Name], previousPaths[entry.Name]); err != nil {
				errs = append(errs, entry.position.WrapError(err))
				continue
			}
			selection.definitions, selection.filePaths[entry.Name] = append(selection.definitions, entry.Definition), file.path
			if file.err != nil {
				retainedCount++
			}
		}
		if err := summarizeErrors(errors.Join(errs...)); err != nil {
			selection.fileErrors = append(selection.fileErrors, tools.FileError{Path: file.path, Message: err.Error(), RetainedToolCount: retainedCount})
		}
	}
	return selection
}

// indexCatalog returns the file of each tool and the tools of each file. catalog may be nil.
func indexCatalog(catalog *tools.Catalog) (paths map[tools.Name]string, entries map[string][]toolEntry) {
	paths, entries = map[tools.Name]string{}, map[string][]toolEntry{}
	if catalog == nil {
		return paths, entries
	}
	for _, tool := range catalog.All() {
		path := catalog.GetFilePath(tool.Name)
		paths[tool.Name] = path
		entries[path] = append(entries[path], toolEntry{tool.Definition, &yamldoc.Node{File: path, Line: 1, Path: "name"}})
	}
	return paths, entries
}

// checkClaim returns an error unless file gets the name that claims are for. The main file has priority, then the file
// at previousPath. Among other files none gets it: choosing by order would let a file take another seller's payments.
func checkClaim(file *ToolFile, claims []nameClaim, previousPath string) error {
	if len(claims) == 1 {
		return nil
	}
	ownerIndex := slices.IndexFunc(claims, func(claim nameClaim) bool { return claim.file.isMain })
	if ownerIndex < 0 {
		ownerIndex = slices.IndexFunc(claims, func(claim nameClaim) bool { return claim.file.path == previousPath })
	}
	if ownerIndex < 0 {
		other := claims[slices.IndexFunc(claims, func(claim nameClaim) bool { return claim.file != file })].entry
		return fmt.Errorf("%s is also defined at %s:%d, so neither is served: rename or remove one", other.Name, other.position.File, other.position.Line)
	}
	if owner := claims[ownerIndex]; owner.file != file {
		return newDuplicateNameError(owner.entry.Name, owner.entry.position)
	}
	return nil
}

func newDuplicateNameError(name tools.Name, first *yamldoc.Node) error {
	return fmt.Errorf("%s is already defined at %s:%d", name, first.File, first.Line)
}
