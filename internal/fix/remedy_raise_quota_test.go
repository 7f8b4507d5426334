package fix

import (
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/test/fixture"
)

func TestQuotaIsAskedForWhereTheInputsSayThatItIs(t *testing.T) {
	const compute = "/providers/Microsoft.Compute/locations/"
	const entry = `[{%s "name": {"value": "standardDSv3Family"}, "currentValue": 4, "limit": 8}]`
	for scope, usage := range map[string]input.File{
		"/subscriptions/1111" + compute + "westus3": fixture.Text(
			"usage.json", entry, `"id": "/subscriptions/1111`+compute+`westus3/usages/standardDSv3Family",`,
		),
		`/subscriptions/"$(az account show --query id -o tsv)"` + compute + `"${REGION:?}"`: fixture.Text(
			"usage.json", entry, "",
		),
	} {
		pool := fixture.Pool("a", ofSeries("Ds_v3")+onDemand, "limits: {cpu: 16}", "")
		u := fixture.Must(repository.UnitOf(pool, usage))(t)
		r := fixture.Must(Run(t.Context(), u, Options{Remedies: []string{"raise-quota"}}))(t)
		want := "value=20 --scope " + scope // 4 in use, and 16 more
		if got := remedyNamed(t, r, "raise-quota").Commands[0]; !strings.HasSuffix(got, want) {
			t.Errorf("got %s, want it to end in %s", got, want)
		}
	}
}
