package recorded

import (
	"encoding/json"
	"testing"

	"github.com/nodefit/nodefit/internal/doc"
)

// SurvivesSDK fails a test for a field of a request that Azure's own Go model, T, does not have.
func SurvivesSDK[T any](tb testing.TB, request *doc.Node) {
	tb.Helper()
	var model T
	Must(0, json.Unmarshal(request.JSON(), &model))(tb)
	if kept := Must(doc.From(&model))(tb); !doc.Equal(kept, request) {
		tb.Errorf("Azure's model keeps less than was sent:\n%s", string(request.JSON())+"\n"+string(kept.JSON()))
	}
}
