package fit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
)

// A test builds a small site of its own, so that what it expects follows from the numbers in front of it.

const (
	region   = "eastus"
	regional = "" // the zone of an offering that is in none
)

type (
	requirement = karpv1.NodeSelectorRequirementWithMinValues
	classSpec   = v1beta1.AKSNodeClassSpec
)

// newSize makes a size that is in zones 1 and 2, has no local disk, and supports every feature of a node class.
// Its quota family is named after its series.
func newSize(name string, vCPUs int, memoryGiB float64, changes ...func(*vmsize.Size)) *vmsize.Size {
	if !strings.HasPrefix(name, "Basic_") {
		name = "Standard_" + name
	}
	parts, err := vmsize.ParseName(name)
	if err != nil {
		panic(err)
	}
	size := &vmsize.Size{
		Name:             name,
		Parts:            parts,
		QuotaFamily:      parts.Series + "Family",
		VCPUs:            vCPUs,
		MemoryGiB:        memoryGiB,
		Zones:            []string{"1", "2"},
		Spot:             true,
		PremiumIO:        true,
		EncryptionAtHost: true,
		Gen2:             true,
	}
	for _, change := range changes {
		change(size)
	}
	return size
}

func d4s(changes ...func(*vmsize.Size)) *vmsize.Size { return newSize("D4s_v5", 4, 16, changes...) }

func onArm(s *vmsize.Size)   { s.Arm = true }
func withGPU(s *vmsize.Size) { s.GPUs = 1 }

func withDisks(cacheGiB, tempGiB int64) func(*vmsize.Size) {
	return func(s *vmsize.Size) {
		s.Ephemeral = true
		s.CacheBytes = cacheGiB * vmsize.GiB
		s.TempBytes = tempGiB * vmsize.GiB
	}
}

func require(key string, operator corev1.NodeSelectorOperator, values ...string) requirement {
	return requirement{Key: key, Operator: operator, Values: values}
}

func newCluster(network aks.Network, pools ...aks.AgentPool) *aks.Cluster {
	return &aks.Cluster{
		ID:                aks.ClusterID("sub", "platform", "demo"),
		Name:              "demo",
		Region:            region,
		NodeResourceGroup: "MC_platform_demo_eastus",
		Network:           network,
		Pools:             pools,
	}
}

func trustedLaunch() *v1beta1.Security {
	return &v1beta1.Security{TrustedLaunch: &v1beta1.TrustedLaunch{VTPM: new(true)}}
}

// scenario is a site and a pool. Its zero value has one D4s_v5, NAP, and a pool that allows everything.
type scenario struct {
	provider *fit.Provider
	sizes    []*vmsize.Size
	prices   map[string]vmsize.Price
	quota    quota.Ledger
	cluster  *aks.Cluster
	subnets  []*aks.Subnet
	policies []*policy.Definition
	oracle   fit.Oracle

	requirements   []requirement
	templateLabels map[string]string
	taints         []corev1.Taint
	limits         karpv1.Limits
	class          classSpec
	demandedDisk   string
}

func (s scenario) site(t *testing.T) *fit.Site {
	t.Helper()
	if s.sizes == nil {
		s.sizes = []*vmsize.Size{d4s()}
	}
	if s.policies != nil {
		s.cluster = newCluster(aks.Network{}) // in the scope of the assignments
	}
	here := estate.Location{Region: region}
	known := &estate.Estate{
		Sizes: estate.ByLocation[[]*vmsize.Size]{here: s.sizes},
		// In euros, so that the catalogue fills no gaps.
		Prices:  estate.ByLocation[vmsize.Prices]{here: {Currency: "EUR", BySize: s.prices}},
		Quota:   estate.ByLocation[quota.Ledger]{here: s.quota},
		Subnets: s.subnets,
		Policy:  assigned(s.policies),
	}
	options := fit.Options{Provider: s.provider, Oracle: s.oracle}
	return fixture.Must(fit.NewSite(known, estate.Where{Cluster: s.cluster}, options))(t)
}

// assigned assigns each definition to the whole subscription.
func assigned(definitions []*policy.Definition) policy.Library {
	library := policy.Library{Definitions: definitions}
	for _, definition := range definitions {
		assignment := doc.TextMap(map[string]string{
			"id":                 "/subscriptions/sub/providers/Microsoft.Authorization/policyAssignments/" + definition.Name,
			"name":               definition.Name,
			"scope":              "/subscriptions/sub",
			"policyDefinitionId": definition.ID,
		})
		library.Assignments = append(library.Assignments, policy.ReadAssignment(assignment))
	}
	return library
}

func (s scenario) judge(t *testing.T) *fit.Verdict {
	t.Helper()
	return s.judgeAt(s.site(t))
}

func (s scenario) judgeAt(site *fit.Site) *fit.Verdict {
	pool := &karpv1.NodePool{}
	pool.Name = "general"
	pool.Spec.Template.Spec.Requirements = s.requirements
	pool.Spec.Template.Labels = s.templateLabels
	pool.Spec.Template.Spec.Taints = s.taints
	pool.Spec.Limits = s.limits
	class := &v1beta1.AKSNodeClass{Spec: s.class}
	class.Annotations = map[string]string{v1beta1.OSDiskAnnotation: s.demandedDisk}
	return fit.Judge(site, pool, class)
}

func offeringOf(t *testing.T, size *fit.Size, zone string, spot bool) *fit.Offering {
	t.Helper()
	for _, o := range size.Offerings {
		if o.Zone == zone && o.Spot == spot {
			return o
		}
	}
	t.Fatalf("%s has no offering in zone %q with Spot %t", size.Name, zone, spot)
	return nil
}

// gateCase is what a gate must make of one offering of a scenario's first size.
type gateCase struct {
	name  string
	given scenario
	zone  string
	spot  bool
	// refused is the gate's reason, and is empty where the offering is usable.
	refused string
	// trap is set where the provider does not foresee the refusal.
	trap bool
}

func only(size *vmsize.Size) []*vmsize.Size { return []*vmsize.Size{size} }

// testGate also fails a case in which any other gate refuses the offering.
func testGate(t *testing.T, gate fit.Gate, cases []gateCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			v := c.given.judge(t)
			o := offeringOf(t, v.Site.Sizes[0], c.zone, c.spot)
			var reasons []string
			for constraint := range v.Each(v.Refusals(o)) {
				reasons = append(reasons, constraint.Why(o))
				if constraint.Gate != gate {
					t.Errorf("the gate %s refuses it", constraint.Gate)
				}
			}
			if got := strings.Join(reasons, "; "); got != c.refused {
				t.Errorf("the refusal is %q, want %q", got, c.refused)
			}
			if v.Trap(o) != c.trap {
				t.Errorf("trap is %t, want %t", v.Trap(o), c.trap)
			}
		})
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
