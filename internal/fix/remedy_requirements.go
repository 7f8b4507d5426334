package fix

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/survey"
)

var zoneLabels = &Kind{
	Name:        "zone-labels",
	Description: "Writes each bare zone number with its region.",
	propose:     proposeZoneLabels,
}

var widenZones = &Kind{
	Name:        "widen-zones",
	Description: "Adds the region's other zones in which the pool has something usable.",
	propose:     proposeMoreZones,
}

var allowSpot = &Kind{
	Name:        "allow-spot",
	Description: "Allows Spot nodes, which have a quota of their own.",
	OnlyIfNamed: true,
	propose:     proposeSpot,
}

var amd64Only = &Kind{
	Name:        "amd64-only",
	Description: "Keeps the pool off Arm sizes, for which its node class has no image.",
	propose:     proposeAMD64Only,
}

func proposeZoneLabels(_ *fixer, _ *attempt, p *survey.Pool) []Remedy {
	site := p.Verdict.Site
	if site.RegionAssumed {
		return nil
	}
	var edits []edit
	for _, term := range fit.Terms(p.Value) {
		if term.Key != corev1.LabelTopologyZone {
			continue
		}
		for i, zone := range term.Values {
			if nodepool.IsBareZone(zone) {
				edits = append(edits, setValue(p.Object, term.ValuePath(i), doc.Text(site.Region+"-"+zone)))
			}
		}
	}
	return ifItEdits(Remedy{Summary: "Write zones with their region, " + site.Region + ".", edits: edits})
}

func proposeMoreZones(f *fixer, a *attempt, p *survey.Pool) []Remedy {
	podsNeedZones := f.blocks(a, p, plan.OtherLabels, plan.Unschedulable)
	mayHelp := podsNeedZones || f.isTooNarrow(a, p)
	if !mayHelp || a.has(p, "zone-format") {
		return nil
	}
	v := p.Verdict
	inAnyZone := v.Ignoring(v.ConstraintsOf(fit.GateRequirements, corev1.LabelTopologyZone))
	var zones []string
	for _, offering := range v.Offerings(inAnyZone) {
		if offering.Zone != "" && !v.Usable(offering) && !slices.Contains(zones, offering.ZoneLabel) {
			zones = append(zones, offering.ZoneLabel)
		}
	}
	slices.Sort(zones)
	return ifItEdits(Remedy{
		Summary: "Allow " + finding.List(zones, 5) + ".",
		Caution: "Pods with a zonal disk stay in its zone.",
		edits:   allowValues(p, corev1.LabelTopologyZone, zones...),
	})
}

func proposeSpot(f *fixer, a *attempt, p *survey.Pool) []Remedy {
	if !f.isTooNarrow(a, p) {
		return nil
	}
	r := Remedy{
		Summary: "Allow Spot nodes.",
		Caution: "They are then preferred, and Azure can take one back at 30 seconds' notice.",
		edits:   allowValues(p, karpv1.CapacityTypeLabelKey, karpv1.CapacityTypeSpot),
	}
	if r.hasEdits() && p.Verdict.Site.Provider.UsesPools && !fit.DeclaresSpotTaint(p.Value) {
		r.Summary = "Allow Spot nodes, and declare the taint that AKS puts on them."
		r.Caution += " " + podsNeedToleration
		r.edits = append(r.edits, addSpotTaint(p))
	}
	return ifItEdits(r)
}

func proposeAMD64Only(_ *fixer, a *attempt, p *survey.Pool) []Remedy {
	if !a.has(p, "no-arm-image") {
		return nil
	}
	return []Remedy{{
		Summary: "Keep to amd64 sizes.",
		edits:   []edit{addRequirement(p, corev1.LabelArchStable, corev1.NodeSelectorOpIn, karpv1.ArchitectureAmd64)},
	}}
}

// isTooNarrow reports whether a pool has a finding that allowing more could clear, or pods that wait for quota.
func (f *fixer) isTooNarrow(a *attempt, p *survey.Pool) bool {
	return a.has(p, "no-usable-size", "single-family", "limits-exceed-quota") || f.blocks(a, p, plan.NoQuota)
}

// allowValues adds values to every In requirement on a key.
func allowValues(p *survey.Pool, key string, values ...string) []edit {
	var edits []edit
	for _, term := range fit.Terms(p.Value) {
		if term.Key != key || term.Operator != corev1.NodeSelectorOpIn || term.Label {
			continue
		}
		for _, value := range values {
			if !slices.Contains(term.Values, value) {
				edits = append(edits, appendItem(p.Object, term.Path+".values", doc.Text(value)))
			}
		}
	}
	return edits
}
