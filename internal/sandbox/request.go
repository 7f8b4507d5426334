package sandbox

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

// request is a call with its body read. Its URL's path is in lower case, and id is that path as the caller wrote it.
type request struct {
	*http.Request
	id   aks.ID
	body *doc.Node
}

// steersSandbox reports whether the call is to the sandbox itself, and not to the Azure that it stands for.
func (r request) steersSandbox() bool { return strings.HasPrefix(r.URL.Path, "/sandbox/") }

// isPublic reports whether the call is to the Retail Prices API, which needs no login.
func (r request) isPublic() bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// writes is false for the two POSTs that only ask.
func (r request) writes() bool {
	onlyAsks := strings.HasSuffix(r.URL.Path, "/checkpolicyrestrictions") ||
		strings.HasSuffix(r.URL.Path, "/spot/generate")
	return r.Method != http.MethodGet && !onlyAsks
}

func (r request) apiVersion() string { return r.URL.Query().Get("api-version") }

// owner is the resource whose collection or action the path names: the pool, for POOL/machines.
func (r request) owner() aks.ID { return aks.ID(path.Dir(string(r.id))) }

// origin is the scheme and host by which the caller reaches the sandbox.
func (r request) origin() string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// linkWith is the request's URL with another query.
func (r request) linkWith(query url.Values) *doc.Node {
	link := url.URL{Path: string(r.id), RawQuery: query.Encode()}
	return doc.Text(r.origin() + link.String())
}

var equalityFilter = regexp.MustCompile(`(\w+) eq '([^']*)'`)

// filterValues lists the values that the request's $filter asks a field to equal.
func (r request) filterValues(field string) []string {
	var values []string
	for _, match := range equalityFilter.FindAllStringSubmatch(r.URL.Query().Get("$filter"), -1) {
		if match[1] == field {
			values = append(values, match[2])
		}
	}
	return values
}

// filter is the first of them, or "".
func (r request) filter(field string) string { return cmp.Or(r.filterValues(field)...) }

// action is the permission that the call needs, such as Microsoft.Compute/skus/read.
func (r request) action() string {
	_, underProvider, _ := strings.Cut(string(r.id), "/providers/")
	steps := strings.Split(cmp.Or(underProvider, "Microsoft.Resources/subscriptions"), "/")
	action := steps[0]
	for i := 1; i < len(steps); i += 2 { // types and names alternate
		action += "/" + steps[i]
	}
	switch r.Method {
	case http.MethodGet:
		return action + "/read"
	case http.MethodPost:
		return action + "/action"
	case http.MethodDelete:
		return action + "/delete"
	}
	return action + "/write"
}
