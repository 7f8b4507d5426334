package arm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
)

// GetAs reads one resource into a model of Azure's SDK.
func GetAs[T any](ctx context.Context, c *Client, link string) (*T, error) {
	body, err := c.Get(ctx, link)
	if err != nil {
		return nil, err
	}
	return decode[T](body)
}

// PutAs writes a resource, and gives it as Azure's first reply shows it. header holds pairs of a name and a value.
func PutAs[T any](ctx context.Context, c *Client, link string, resource *T, header ...string) (*T, error) {
	body, err := doc.From(resource)
	if err != nil {
		return nil, err
	}
	reply, err := c.Call(ctx, http.MethodPut, link, body, header...)
	if err != nil {
		return nil, err
	}
	return decode[T](reply.Body)
}

// ListAs reads every page of a listing. query holds pairs of a name and a value to send for each page, because the link
// that Azure gives to the next page may lack them.
func ListAs[T any](ctx context.Context, c *Client, link string, query ...string) ([]*T, error) {
	items, err := resourcePages.readAll(link, func(page string) (*doc.Node, error) {
		complete, err := withQuery(page, query)
		if err != nil {
			return nil, err
		}
		return c.Get(ctx, complete)
	})
	if err != nil {
		return nil, err
	}
	models := make([]*T, len(items))
	for i, item := range items {
		models[i], err = decode[T](item)
		if err != nil {
			return nil, err
		}
	}
	return models, nil
}

// withQuery adds the parameters that a link lacks, and leaves the rest of it as Azure wrote it.
func withQuery(link string, query []string) (string, error) {
	target, err := url.Parse(link)
	if err != nil {
		return "", err
	}
	for pair := range slices.Chunk(query, 2) {
		if !target.Query().Has(pair[0]) {
			parameter := url.Values{pair[0]: {pair[1]}}
			target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+parameter.Encode(), "&")
		}
	}
	return target.String(), nil
}

func decode[T any](body *doc.Node) (*T, error) {
	model := new(T)
	if !body.Is(doc.Object) {
		return nil, fmt.Errorf("the reply holds no %T", *model)
	}
	if err := json.Unmarshal(body.JSON(), model); err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	return model, nil
}
