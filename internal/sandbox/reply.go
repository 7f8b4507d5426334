package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

const defaultPageSize = 1000

// reply is an answer that is yet to be sent. A check gives the reply that refuses, or nil if it passes.
type reply struct {
	status int
	body   *doc.Node
	// plainText is the body of a reply that is not JSON.
	plainText string
	header    map[string]string
	// operationPath is where the state of a long-running operation can be read.
	operationPath     string
	retryAfterSeconds int
}

func ok(body *doc.Node) *reply { return &reply{status: http.StatusOK, body: body} }

func refuse(status int, code, format string, args ...any) *reply {
	cause := doc.TextMap(map[string]string{"code": code, "message": fmt.Sprintf(format, args...)})
	return &reply{status: status, body: doc.Of(doc.Members{"error": cause})}
}

func badRequest(code, format string, args ...any) *reply {
	return refuse(http.StatusBadRequest, code, format, args...)
}

func conflict(code, format string, args ...any) *reply {
	return refuse(http.StatusConflict, code, format, args...)
}

func notFound(id aks.ID) *reply {
	return refuse(http.StatusNotFound, "ResourceNotFound", "The Resource '%s' was not found.", id)
}

// isRefusal is false for a 404, which is an ordinary answer to whether something exists.
func (r *reply) isRefusal() bool {
	return r.status >= http.StatusBadRequest && r.status != http.StatusNotFound
}

// cause is the code and message of a refusal.
func (r *reply) cause() *doc.Node { return r.body.Get("error") }

func (r *reply) send(w http.ResponseWriter, origin string) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if r.operationPath != "" {
		w.Header().Set("Azure-AsyncOperation", origin+r.operationPath)
	}
	if r.retryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(r.retryAfterSeconds))
	}
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	if r.plainText != "" {
		http.Error(w, r.plainText, r.status)
		return
	}
	w.WriteHeader(r.status)
	if r.body != nil {
		_, _ = w.Write(r.body.JSON()) // the client may have gone
	}
}

func (s *Server) pageSize() int { return cmp.Or(s.options.PageSize, defaultPageSize) }

// list gives one page of a listing of Resource Manager's.
func (s *Server) list(r request, items []*doc.Node) *reply {
	return s.page(r, items, "value", "nextLink")
}

// page gives one page of a listing, with a link to the next.
func (s *Server) page(r request, items []*doc.Node, itemsKey, linkKey string) *reply {
	query := r.URL.Query()
	skip, _ := strconv.Atoi(query.Get("$skip")) // without a number it is the first page
	start := min(max(skip, 0), len(items))
	end := min(start+s.pageSize(), len(items))
	body := doc.Of(doc.Members{itemsKey: doc.List(items[start:end]...)})
	if end == len(items) {
		return ok(body)
	}
	query.Set("$skip", strconv.Itoa(end))
	return ok(body.With(r.linkWith(query), linkKey))
}

// pageByName pages items that are in the order of their names, as AKS does in azure-cli's recordings: every page that has
// items links to another, so the last is empty. The link does not carry $expand.
func (s *Server) pageByName(r request, items []*doc.Node) *reply {
	query := r.URL.Query()
	lastName := query.Get("$skipToken")
	page := doc.List()
	for _, item := range items {
		name := strings.ToLower(item.Get("name").Str())
		if name > lastName && len(page.Items) < s.pageSize() {
			page.Items = append(page.Items, item)
			lastName = name
		}
	}
	body := doc.Of(doc.Members{"value": page})
	if len(page.Items) == 0 {
		return ok(body)
	}
	next := url.Values{"api-version": query["api-version"], "$skipToken": {lastName}, "skipToken": {lastName}}
	return ok(body.With(r.linkWith(next), "nextLink"))
}
