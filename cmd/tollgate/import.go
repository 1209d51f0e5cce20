package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/tools/openapi"
	"github.com/tollgate/tollgate/tools/proxy"
)

type importCommand struct {
	Document      string         `arg:"" help:"An OpenAPI 3.0 or 3.1 file, in YAML or JSON."`
	Price         string         `required:"" placeholder:"USDC" help:"The price of each call, or free."`
	Output        string         `short:"o" placeholder:"FILE" help:"Write to this file, which must not exist yet, instead of standard output."`
	BaseURL       string         `name:"base-url" placeholder:"URL" help:"The API's base URL, instead of the document's servers."`
	Prefix        string         `placeholder:"TEXT" help:"A prefix for each tool's name."`
	Only          *regexp.Regexp `placeholder:"REGEXP" help:"Import only the operations that match, such as '^GET /pets'."`
	IncludeUnsafe bool           `help:"Import destructive and administrative operations too. Any buyer can then run them with the seller's credential."`
	Header        []string       `sep:"none" placeholder:"'NAME: VALUE'" help:"Send this header with every call. May be repeated."`
	Seller        string         `and:"seller" placeholder:"ADDRESS" help:"The wallet that earns from the tools."`
	Share         string         `and:"seller" placeholder:"FRACTION" help:"The seller's share of the price, such as 0.85."`
}

var toolPrefix = regexp.MustCompile(`^[\w.-]{0,32}$`)

func (c *importCommand) Run() error {
	options, err := c.buildOptions()
	if err != nil {
		return err
	}
	result, err := openapi.Import(c.Document, options)
	if err != nil {
		return err
	}
	for _, skipped := range result.Skipped {
		fmt.Fprintln(os.Stderr, "skipped", skipped)
	}
	unsafeVerb := "left out"
	if c.IncludeUnsafe {
		unsafeVerb = "included"
	}
	for _, operation := range result.Unsafe {
		fmt.Fprintln(os.Stderr, unsafeVerb, operation)
	}
	if len(result.Unsafe) > 0 && !c.IncludeUnsafe {
		result.Notes = append(result.Notes, "to sell an operation that is left out as destructive or administrative, import it with --only and --include-unsafe")
	}
	if strings.Contains(c.BaseURL+strings.Join(c.Header, ""), "${") {
		result.Notes = append(result.Notes, "a file in tools_dir may use the variables of --base-url and --header only if tool_credentials grants them to it")
	}
	for _, note := range result.Notes {
		fmt.Fprintln(os.Stderr, "note:", note)
	}
	if result.Tools == 0 {
		return errors.New("no operation could be imported")
	}
	if err := c.writeOutput(result.YAML); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%d imported, %d skipped, %d unsafe %s\n", result.Tools, len(result.Skipped), len(result.Unsafe), unsafeVerb)
	return nil
}

func (c *importCommand) buildOptions() (options openapi.Options, err error) {
	options = openapi.Options{
		BaseURL: c.BaseURL, Prefix: c.Prefix, Only: c.Only, Headers: map[string]string{}, MaxBytes: config.MaxToolsFileBytes,
		IncludeUnsafe: c.IncludeUnsafe, SecretGuard: config.NewSecretGuard(os.Getenv),
	}
	if options.Price, err = config.ParsePrice(c.Price); err != nil {
		return options, fmt.Errorf("--price: %w", err)
	}
	if !toolPrefix.MatchString(c.Prefix) {
		return options, errors.New("--prefix must be at most 32 letters, digits, underscores, dots or hyphens")
	}
	if c.BaseURL != "" && !strings.Contains(c.BaseURL, "${") && proxy.CheckURL(c.BaseURL) != nil || strings.ContainsAny(c.BaseURL, "?#") {
		return options, errors.New("--base-url must be an http:// or https:// URL with no query")
	}
	if c.Seller != "" || c.Share != "" {
		seller, err := config.ParseSeller(c.Seller, c.Share)
		if err != nil {
			return options, err
		}
		options.Seller = &seller
	}
	for i, header := range c.Header {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return options, fmt.Errorf("--header %d must be written 'Name: value'", i+1)
		}
		if err := proxy.CheckHeader(name, value); err != nil {
			return options, fmt.Errorf("--header %d %w", i+1, err)
		}
		options.Headers[http.CanonicalHeaderKey(name)] = strings.TrimSpace(value)
	}
	return options, nil
}

// writeOutput does not overwrite a file, whose prices and descriptions may have been edited.
func (c *importCommand) writeOutput(yaml []byte) error {
	if c.Output == "" {
		_, err := os.Stdout.Write(yaml)
		return err
	}
	file, err := os.OpenFile(c.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(yaml)
	return errors.Join(err, file.Close())
}
