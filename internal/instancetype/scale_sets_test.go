package instancetype_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
)

// FACTS.md, "Nodes through generally available APIs". A pod's requirement has to suit the instance type and an offering.
func TestAPodGetsTheCapacityThatAKSLabelsSay(t *testing.T) {
	const priority = labels.ScaleSetPriority
	for name, c := range map[string]struct {
		wanted    *scheduling.Requirement
		untainted bool
		want      string
	}{
		"Spot":             {wanted: scheduling.NewRequirement(priority, "In", "spot"), want: "spot"},
		"any priority":     {wanted: scheduling.NewRequirement(priority, "Exists"), want: "spot"},
		"not Spot":         {wanted: scheduling.NewRequirement(priority, "NotIn", "spot"), want: "on-demand"},
		"no priority":      {wanted: scheduling.NewRequirement(priority, "DoesNotExist"), want: "on-demand"},
		"regular":          {wanted: scheduling.NewRequirement(priority, "In", "regular")},
		"Spot, undeclared": {wanted: scheduling.NewRequirement(priority, "In", "spot"), untainted: true},
		"a user node":      {wanted: scheduling.NewRequirement(labels.Mode, "In", "user"), want: "on-demand spot"},
		"a system node":    {wanted: scheduling.NewRequirement(labels.Mode, "In", "system")},
	} {
		pool := &karpv1.NodePool{}
		if !c.untainted {
			pool.Spec.Template.Spec.Taints = []corev1.Taint{fit.SpotTaint}
		}
		v := judgeFor(t, fit.ScaleSets, pool, nil)
		wanted := scheduling.NewRequirements(c.wanted)
		var got []string
		for _, choice := range instancetype.Choices(v.Site.Market, instancetype.Build(v, v.Site.Sizes, v.Usable), wanted, nil) {
			if choice.Type.Requirements.Intersects(wanted) == nil {
				got = append(got, choice.CapacityType())
			}
		}
		slices.Sort(got)
		equal(t, name, strings.Join(slices.Compact(got), " "), c.want)
	}
}
