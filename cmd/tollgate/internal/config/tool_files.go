package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// ToolFile is the result of reading the tools of one file, independently of the other files.
type ToolFile struct {
	path   string
	isMain bool
	// entries are the file's valid tools. They are not used if err is set.
	entries []toolEntry
	// declaredNames includes the names of invalid tools. It is incomplete if isUnparsed is set.
	declaredNames []tools.Name
	isUnparsed    bool
	err           error
}

// toolEntry is a tool's definition and the position of its name.
type toolEntry struct {
	tools.Definition
	position *yamldoc.Node
}

// toolKey identifies a tool before name conflicts between files are resolved.
type toolKey struct {
	path string
	name tools.Name
}

// toolLoader reads the tools of the main file and of tools_dir.
type toolLoader struct {
	getenv   func(string) string
	guard    *SecretGuard
	grants   credentialGrants
	builtins []tools.Definition
	// defaultFlow applies to each tool that does not set payment_flow.
	defaultFlow tools.PaymentFlow

	// files and resolvers have the same indexes.
	files         []ToolFile
	resolvers     []*credentialResolver
	unparsedTexts []string
	upstreamURLs  map[toolKey]string
}

// loadToolFiles reads the tools and tools_dir settings of root, in the order in which they are written.
// The error is that of tool_credentials or of the top-level payment_flow. Every other error is in the ToolFile that it concerns.
func loadToolFiles(root *yamldoc.Node, getenv func(string) string, builtins []tools.Definition) (*toolLoader, error) {
	grants, err := readGrants(root.Get("tool_credentials"))
	loader := &toolLoader{getenv: getenv, guard: NewSecretGuard(getenv), grants: grants, builtins: builtins, upstreamURLs: map[toolKey]string{}}
	loader.defaultFlow = tools.FlowUpfront
	if setting := root.Get("payment_flow"); setting != nil {
		err = errors.Join(err, bindScalar(&loader.defaultFlow, parsePaymentFlow)(setting))
	}
	for _, setting := range root.Children {
		switch setting.Key {
		case "tools":
			reader := loader.newFileReader(ToolFile{path: root.File, isMain: true})
			loader.addFile(reader, reader.readTools(setting))
		case "tools_dir":
			if err := loader.readDirectory(setting); err != nil {
				loader.addFile(loader.newFileReader(ToolFile{path: root.File, isMain: true, isUnparsed: true}), err)
			}
		}
	}
	for i, resolver := range loader.resolvers {
		file := &loader.files[i]
		file.err = errors.Join(file.err, resolver.checkDerivedVariables(loader.resolvers, loader.unparsedTexts))
	}
	return loader, err
}

func (l *toolLoader) newFileReader(file ToolFile) *toolFileReader {
	resolver := &credentialResolver{
		getenv: l.getenv, guard: l.guard, allGrants: l.grants, usedVariables: map[string]bool{}, derivedVariables: map[string]*yamldoc.Node{},
	}
	if !file.isMain {
		resolver.filePath, resolver.grants = file.path, l.grants.selectForFile(filepath.Base(file.path))
	}
	return &toolFileReader{
		file: file, resolver: resolver, builtins: l.builtins, defaultFlow: l.defaultFlow, upstreamURLs: l.upstreamURLs, defined: map[tools.Name]*yamldoc.Node{},
	}
}

func (l *toolLoader) addFile(reader *toolFileReader, err error) {
	reader.file.err = err
	l.files, l.resolvers = append(l.files, reader.file), append(l.resolvers, reader.resolver)
}

// readDirectory returns an error only if the directory itself cannot be read.
func (l *toolLoader) readDirectory(n *yamldoc.Node) error {
	var directory string
	if err := bindScalar(&directory, parseText)(n); err != nil || directory == "" {
		return err
	}
	directory = resolvePath(n, directory)
	entries, err := os.ReadDir(directory)
	if err != nil {
		return n.WrapError(err)
	}
	for _, entry := range entries {
		// Editors and Kubernetes volumes keep their own files under hidden names.
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if strings.HasPrefix(entry.Name(), ".") || entry.IsDir() || extension != ".yaml" && extension != ".yml" {
			continue
		}
		reader := l.newFileReader(ToolFile{path: filepath.Join(directory, entry.Name())})
		root, err := l.parseFile(reader.file.path)
		reader.file.isUnparsed = err != nil
		if err == nil {
			err = reader.readRoot(root)
		}
		l.addFile(reader, err)
	}
	return nil
}

// parseFile checks a file of tools_dir before it parses it, because a parse error may quote the file.
func (l *toolLoader) parseFile(path string) (*yamldoc.Node, error) {
	text, err := l.readCheckedText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// A failed export or an interrupted write leaves an empty file, which must not remove the file's tools.
	if text == "" {
		return nil, fmt.Errorf("%s: the file is empty: remove it, or write [] for no tools", path)
	}
	root, err := yamldoc.ParseStrict(path, text)
	if err == nil && root.Kind != yamldoc.List && root.Kind != yamldoc.Null && root.Get("tools") == nil {
		// The keys of an unrelated file are not quoted.
		err = root.WrapError(errors.New("must be a list of tools, or a mapping with the key tools"))
	}
	if err != nil {
		l.unparsedTexts = append(l.unparsedTexts, text)
	}
	return root, err
}

func (l *toolLoader) readCheckedText(path string) (string, error) {
	file, err := l.guard.resolveFile(path)
	if err != nil {
		return "", err
	}
	text, err := file.readText(MaxToolsFileBytes)
	if err != nil {
		return "", err
	}
	return text, l.guard.CheckText(text)
}

// joinMainErrors returns the errors of the main file's tools and of the tools_dir setting.
func (l *toolLoader) joinMainErrors() error {
	var errs []error
	for _, file := range l.files {
		if file.isMain {
			errs = append(errs, file.err)
		}
	}
	return errors.Join(errs...)
}

// MayDefineTool reports whether a running gateway may be serving the named tool. That includes
// the tools of a file that has errors, since a reload keeps the file's last valid version.
func (s *Settings) MayDefineTool(name string) bool {
	return slices.ContainsFunc(s.Tools, func(tool tools.Definition) bool { return tool.Name == tools.Name(name) }) ||
		slices.ContainsFunc(s.ToolFiles, func(file ToolFile) bool {
			return file.isUnparsed || slices.Contains(file.declaredNames, tools.Name(name))
		})
}

// LoadUpstreams reads the URL of each loaded tool that has one. Settings omits them, since a variable in one may be a secret.
func LoadUpstreams(path string, getenv func(string) string) (map[tools.Name]string, error) {
	root, err := parseMainFile(path)
	if err != nil {
		return nil, err
	}
	loader, err := loadToolFiles(root, getenv, builtin.ListDefault())
	urls := map[tools.Name]string{}
	for name, filePath := range selectTools(loader.files, nil).filePaths {
		if url, found := loader.upstreamURLs[toolKey{filePath, name}]; found {
			urls[name] = url
		}
	}
	return urls, errors.Join(err, loader.joinMainErrors())
}

// JoinToolErrors returns the errors of every tool file, or nil if Tools is complete.
func (s *Settings) JoinToolErrors() error {
	var joined error
	for _, file := range s.ToolFiles {
		joined = errors.Join(joined, file.err)
	}
	return joined
}
