package pools

import (
	"context"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/explain"
)

func causeOf(err error) *explain.Cause {
	if err == nil {
		return nil
	}
	return explain.Of(arm.FullText(err))
}

// failureOf is what an operation says of its failure, or nil if that cannot be learnt.
func failureOf(ctx context.Context, client *arm.Client, operation string) *arm.Error {
	if operation == "" {
		return nil
	}
	ended, _ := client.Operation(ctx, operation) // the caller knows of the failure, and lacks only its reason
	return ended.Failure
}
