package estate_test

import (
	"os/exec"
	"testing"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/test/fixture"
)

// A shell hands az the words that its reference lists for "az quota update", whatever the names hold.
func TestQuotaRequestsCanBePasted(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell")
	}
	const az = `az() { if [ "$1" = account ]; then echo current; else printf '%s|' "$@"; fi; }; REGION=chosen; `
	entry := quota.Entry{Name: "Standard NCASv3_T4 Family", Limit: 4}
	for at, scope := range map[estate.Location]string{
		{Subscription: "s", Region: "eastus"}: "/subscriptions/s/providers/Microsoft.Compute/locations/eastus",
		{Region: "a b'$x"}:                    "/subscriptions/current/providers/Microsoft.Compute/locations/a b'$x",
		{}:                                    "/subscriptions/current/providers/Microsoft.Compute/locations/chosen",
	} {
		got := fixture.Must(exec.Command(shell, "-c", az+at.QuotaRequest(entry, 16).Command).Output())(t)
		want := "quota|update|--resource-name|Standard NCASv3_T4 Family|--resource-type|dedicated|--limit-object|value=16|--scope|" + scope + "|"
		if string(got) != want {
			t.Errorf("az gets %s, want %s", got, want)
		}
	}
}
