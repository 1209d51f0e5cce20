package tools

import "slices"

// FileError reports that some or all tools of a configuration file were not loaded. It contains no secret.
type FileError struct {
	Path string `json:"file"`
	// Message has one line for each distinct error.
	Message string `json:"error"`
	// RetainedToolCount is the number of tools that stay enabled from the file's last valid version.
	RetainedToolCount int `json:"retained_tools"`
}

// WithFiles returns a catalog of the same tools that records the file of each tool, and the files that have errors.
func (c *Catalog) WithFiles(filePaths map[Name]string, fileErrors []FileError) *Catalog {
	annotated := *c
	annotated.filePaths, annotated.fileErrors = filePaths, fileErrors
	return &annotated
}

// WithReloadError returns a catalog of the same tools that records a reload that failed as a whole.
// Its FileError has an empty Path, and replaces that of an earlier failed reload.
func (c *Catalog) WithReloadError(err error) *Catalog {
	others := slices.DeleteFunc(c.ListFileErrors(), func(e FileError) bool { return e.Path == "" })
	return c.WithFiles(c.filePaths, slices.Insert(others, 0, FileError{Message: err.Error(), RetainedToolCount: len(c.sorted)}))
}

// GetFilePath returns the path of the file that defines a tool, or "" if none is recorded.
func (c *Catalog) GetFilePath(name Name) string { return c.filePaths[name] }

// ListFileErrors returns the errors of the latest load. The result is never nil.
func (c *Catalog) ListFileErrors() []FileError { return append([]FileError{}, c.fileErrors...) }
