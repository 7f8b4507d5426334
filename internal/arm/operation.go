package arm

import (
	"context"
	"net/http"

	"github.com/nodefit/nodefit/internal/doc"
)

// The statuses in which a long-running operation ends.
const (
	OperationSucceeded = "Succeeded"
	OperationFailed    = "Failed"
	OperationCanceled  = "Canceled"
)

// Operation is how a long-running operation stands.
type Operation struct {
	Status string
	// Failure is nil unless it has failed or been cancelled.
	Failure *Error
}

// Start sends a write, and gives the link to its operation, if Azure names one. header holds pairs of a name and a value.
func Start[T any](ctx context.Context, c *Client, method, link string, body *T, header ...string) (string, error) {
	tree, err := doc.From(body)
	if err != nil {
		return "", err
	}
	reply, err := c.Call(ctx, method, link, tree, header...)
	return reply.Operation, err
}

// Operation asks how a long-running operation stands.
func (c *Client) Operation(ctx context.Context, link string) (Operation, error) {
	body, err := c.Get(ctx, link)
	if err != nil {
		return Operation{}, err
	}
	operation := Operation{Status: body.Get("status").Str()}
	if operation.Status == OperationFailed || operation.Status == OperationCanceled {
		operation.Failure = &Error{Status: http.StatusOK, Body: body}
	}
	return operation, nil
}
