package arm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	azruntime "github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/nodefit/nodefit/internal/doc"
)

// Reply is Azure's answer to a call.
type Reply struct {
	Body *doc.Node
	// Operation is where to ask how a long-running operation ended.
	Operation string
}

// Call sends a request to a path, or to a link that Azure gave. header holds pairs of a name and a value.
func (c *Client) Call(ctx context.Context, method, link string, body *doc.Node, header ...string) (Reply, error) {
	return c.resourceManager.call(ctx, method, link, body, header...)
}

// Get reads one resource.
func (c *Client) Get(ctx context.Context, link string) (*doc.Node, error) {
	return c.resourceManager.get(ctx, link)
}

// Find is Get that gives nil for a resource that does not exist.
func (c *Client) Find(ctx context.Context, link string) (*doc.Node, error) {
	found, err := c.Get(ctx, link)
	if StatusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	return found, err
}

// service is one of Azure's hosts, and the pipeline that leads to it.
type service struct {
	base     *url.URL
	pipeline azruntime.Pipeline
}

func (s service) get(ctx context.Context, link string) (*doc.Node, error) {
	reply, err := s.call(ctx, http.MethodGet, link, nil)
	return reply.Body, err
}

func (s service) call(ctx context.Context, method, link string, body *doc.Node, header ...string) (Reply, error) {
	target, err := s.resolve(link)
	if err != nil {
		return Reply{}, err
	}
	request, err := azruntime.NewRequest(ctx, method, target.String())
	if err != nil {
		return Reply{}, err
	}
	if body != nil {
		if err := azruntime.MarshalAsJSON(request, body); err != nil {
			return Reply{}, err
		}
	}
	for pair := range slices.Chunk(header, 2) {
		request.Raw().Header.Set(pair[0], pair[1])
	}
	response, err := s.pipeline.Do(request)
	if err != nil {
		return Reply{}, fmt.Errorf("cannot reach %s: %w", s.base.Host, err)
	}
	defer response.Body.Close()
	return s.readReply(response, target.Path)
}

// resolve makes a link absolute. It refuses one to another origin, which would get the token.
func (s service) resolve(link string) (*url.URL, error) {
	target, err := s.base.Parse(link)
	if err != nil || origin(target) != origin(s.base) {
		return nil, fmt.Errorf("the link %q leads away from %s, so nodefit does not follow it", link, s.base.Host)
	}
	target.RawQuery = strings.ReplaceAll(target.RawQuery, " ", "%20")
	return target, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func origin(link *url.URL) string {
	port := cmp.Or(link.Port(), defaultPorts[link.Scheme])
	return strings.ToLower(link.Scheme + "://" + link.Hostname() + ":" + port)
}

func (s service) readReply(response *http.Response, path string) (Reply, error) {
	data, err := azruntime.Payload(response)
	if err != nil {
		return Reply{}, err
	}
	body, err := parseBody(data)
	if response.StatusCode >= http.StatusMultipleChoices { // a refusal is one even if its body is not JSON
		return Reply{}, &Error{Status: response.StatusCode, Body: body}
	}
	if err != nil {
		return Reply{}, fmt.Errorf("%s answered %s with something other than JSON: %w", s.base.Host, path, err)
	}
	return Reply{Body: body, Operation: response.Header.Get("Azure-AsyncOperation")}, nil
}

func parseBody(data []byte) (*doc.Node, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	return doc.FromJSON(withoutByteOrderMark(data))
}

func withoutByteOrderMark(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }
