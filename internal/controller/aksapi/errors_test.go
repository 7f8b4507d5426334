package aksapi

import (
	"net/http"
	"testing"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
)

func TestOnlyAzureCanSayThatAMachineIsAbsent(t *testing.T) {
	for body, want := range map[string]bool{
		`{"code": "NotFound"}`:                         true,
		`{"error": {"code": "ResourceNotFound"}}`:      true,
		`{"error": {"code": "SubscriptionNotFound"}}`:  false,
		`{"error": {"code": "ResourceGroupNotFound"}}`: false,
		`{"error": {"code": "InvalidResourceType"}}`:   false,
		`<html>`: false,
	} {
		parsed, _ := doc.FromJSON([]byte(body)) // the client too keeps no body that is not JSON
		if got := IsAbsent(&arm.Error{Status: http.StatusNotFound, Body: parsed}); got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}
