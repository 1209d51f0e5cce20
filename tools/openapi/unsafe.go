package openapi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The patterns match whole words in a text that splitWords has normalized.
var (
	// destructiveWords name an action that discards data or ends something that belongs to the seller.
	destructiveWords = compileWords(`delete|remove|destroy|purge|truncate|wipe|erase|drop|clear|flush|prune|reset|revoke|rotate|` +
		`terminate|kill|cancel|archive|deactivate|disable|suspend|ban|uninstall|shutdown|reboot|restart|rollback`)
	// administrativeWords name resources that are administrative even to read.
	administrativeWords = compileWords(`admins?|administration|administrators?|superuser|sudo|impersonate|impersonation|` +
		`(?:api|access|secret|private|ssh|signing|deploy) ?keys?|(?:api|access|auth|refresh) ?tokens?|secrets?|credentials?|passwords?|` +
		`oauth2?|iam|scim|service accounts?|audit logs?|permissions?|billing|webhooks?|actuator`)
	// accountWords name resources that are administrative to change.
	accountWords = compileWords(`users?|members?|memberships?|collaborators?|accounts?|teams?|orgs?|organi[sz]ations?|tenants?|` +
		`roles?|invites?|invitations?|keys?|settings|config|configuration|policy|policies|subscriptions?|payouts?|refunds?|transfers?|withdraw|withdrawals?`)

	// administrativeRoots are path segments under which an API manages the seller's own account.
	administrativeRoots = []string{"organization", "organisation", "account", "internal", "management", "debug"}
	readOnlyMethods     = []string{"get", "head", "options", "trace", "query"}

	camelCaseBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	wordSeparator     = regexp.MustCompile(`[^a-z0-9]+`)
)

func compileWords(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + alternatives + `)\b`)
}

// splitWords returns the lower-case words of an identifier or a path, separated by single spaces.
func splitWords(identifier string) string {
	spaced := camelCaseBoundary.ReplaceAllString(identifier, "$1$3 $2$4")
	return strings.TrimSpace(wordSeparator.ReplaceAllString(strings.ToLower(spaced), " "))
}

// findUnsafeReason returns why an operation is destructive or administrative, or "" if nothing indicates that.
// A buyer would run it with the seller's credential. Descriptions are ignored, because they cause false positives.
func findUnsafeReason(method, route string, operation *node, requirements []*node) string {
	if method == "delete" {
		return "destructive: its method is DELETE"
	}
	literalPath := placeholderPattern.ReplaceAllString(route, "")
	segments := strings.FieldsFunc(literalPath, func(r rune) bool { return r == '/' })
	pathWords, idWords := splitWords(literalPath), splitWords(operation.Get("operationId").Text())
	actionWords := []string{pathWords, idWords}
	isReadOnly := slices.Contains(readOnlyMethods, method)
	if isReadOnly {
		// Some APIs act on a GET. There only a leading verb counts, so that getDropRate is not destructive.
		verb, _, _ := strings.Cut(idWords, " ")
		actionWords = []string{verb}
		if len(segments) > 0 {
			verb, _, _ = strings.Cut(splitWords(segments[len(segments)-1]), " ")
			actionWords = append(actionWords, verb)
		}
		// As nouns, these name data to read.
		actionWords = slices.DeleteFunc(actionWords, func(word string) bool { return word == "archive" || word == "drop" })
	}
	if word := findWord(destructiveWords, actionWords...); word != "" {
		return fmt.Sprintf("destructive: its path or operationId has %q", word)
	}
	if word := findWord(administrativeWords, slices.Concat([]string{pathWords, idWords}, listTagWords(operation))...); word != "" {
		return fmt.Sprintf("administrative: its path, operationId or tag has %q", word)
	}
	if word := findWord(accountWords, pathWords); word != "" && !isReadOnly {
		return fmt.Sprintf("administrative: it writes to a path that has %q", word)
	}
	for _, segment := range segments {
		if slices.Contains(administrativeRoots, strings.ToLower(segment)) {
			return fmt.Sprintf("administrative: its path has the segment %q", segment)
		}
	}
	if operation.Get("x-internal").IsTrue() {
		return "administrative: it is marked x-internal"
	}
	if len(requirements) > 0 && !slices.ContainsFunc(requirements, isUnprivileged) {
		return "administrative: it requires an admin security scheme or scope"
	}
	return ""
}

func findWord(pattern *regexp.Regexp, texts ...string) string {
	return pattern.FindString(strings.Join(texts, "\n"))
}

func listTagWords(operation *node) (tags []string) {
	for _, tag := range operation.Get("tags").Items() {
		tags = append(tags, splitWords(tag.Text()))
	}
	return tags
}

// isUnprivileged reports whether a security requirement has no scheme or scope with "admin" in its name.
func isUnprivileged(requirement *node) bool {
	isAdmin := func(name string) bool { return strings.Contains(strings.ToLower(name), "admin") }
	for scheme, scopes := range requirement.All() {
		if isAdmin(scheme) || slices.ContainsFunc(scopes.Items(), func(scope *node) bool { return isAdmin(scope.Text()) }) {
			return false
		}
	}
	return true
}
