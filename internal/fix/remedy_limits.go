package fix

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

var lowerLimits = &Kind{
	Name:        "lower-limits",
	Description: "Sets `limits.cpu` to what quota can pay for.",
	propose:     proposeLowerLimits,
}

func isStatic(p *survey.Pool) bool { return p.Value.Spec.Replicas != nil }

func proposeLowerLimits(_ *fixer, a *attempt, p *survey.Pool) []Remedy {
	if isStatic(p) || !a.has(p, "limits-exceed-quota", "quota-traps", "no-limits") {
		return nil
	}
	room := vCPUsWithinQuota(p.Verdict)
	if room == 0 || room == fit.Unlimited {
		return nil
	}
	change := setLimit(p, corev1.ResourceCPU, *resource.NewQuantity(int64(p.VCPUsInUse+room), resource.DecimalSI))
	return []Remedy{{
		Summary: "Set limits.cpu to " + change.value.Text + ", which is what quota pays for.",
		edits:   []edit{change},
	}}
}

// setLimit writes a count as a plain number, which stays quoted if the old one is.
func setLimit(p *survey.Pool, name corev1.ResourceName, limit resource.Quantity) edit {
	path := []string{"spec", "limits", string(name)} // the name may have dots in it
	value := doc.Int(int(limit.Value()))
	switch {
	case limit.Format == resource.BinarySI:
		value = doc.Text(limit.String())
	case p.Node.Get(path...).Is(doc.String):
		value = doc.Text(value.Text)
	}
	return edit{object: p.Object, path: path, value: value}
}

// vCPUsWithinQuota is how far a pool can grow. If the provider may pick a size that the regional total refuses, the
// limit has to rule that size out, whatever room the Spot quota has.
func vCPUsWithinQuota(v *fit.Verdict) int {
	room := nodepool.TotalRoom(v.Headroom())
	regionalTraps := v.Traps(v.ConstraintsOf(fit.GateQuota, fit.QuotaRegional))
	if len(v.Sizes(regionalTraps)) > 0 {
		return min(room, v.Site.Quota[quota.Regional].Free())
	}
	return room
}
