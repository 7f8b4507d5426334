// Package migrate says whether a cluster can move to NAP or Karpenter, in what order, and what its pools become. It only reads.
package migrate

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/unit"
)

// Target is what is to provide the cluster's nodes.
type Target string

// The targets. SelfHosted is Microsoft's chart.
const (
	NAP        Target = "nap"
	SelfHosted Target = "self-hosted"
	Nodefit    Target = "nodefit"
)

// Options are the user's choices.
type Options struct {
	Target Target
	// Machines has nodefit's provider launch through the Machines API, and not by scaling agent pools.
	Machines bool
	// Cilium asks for Cilium even where the move does not need it.
	Cilium bool
	// Bridge keeps the cluster autoscaler on beside NAP.
	Bridge bool
}

// provider is the one whose behaviour the target has.
func (o Options) provider() *fit.Provider {
	switch {
	case o.Target != Nodefit:
		return fit.NAP
	case o.Machines:
		return fit.Nodefit
	}
	return fit.ScaleSets
}

func (o Options) usesScaleSets() bool { return o.provider().UsesPools }

// subject is the cluster that is to move, and what else is known of it.
type subject struct {
	*aks.Cluster
	Options
	unit  *unit.Unit
	place finding.Place
}

func newSubject(u *unit.Unit, options Options) (*subject, error) {
	cluster, place, err := findCluster(u)
	if err != nil {
		return nil, err
	}
	switch {
	case cluster.Name == "" || cluster.ID.Group() == "":
		return nil, place.Errorf("the cluster has no name or no ID, which its commands need")
	case options.Bridge && options.Target != NAP:
		return nil, errors.New("--bridge is a feature of NAP")
	case options.Cilium && cluster.Network.Plugin == "none":
		return nil, errors.New("the cluster brings its own CNI, so AKS cannot move it to Cilium")
	}
	return &subject{Cluster: cluster, Options: options, unit: u, place: place}, nil
}

var errNoCluster = errors.New(
	"give one cluster: the output of az aks show, a snapshot, a Crossplane KubernetesCluster, or -g and -n",
)

// findCluster prefers a cluster that Azure has reported to one that is only declared.
func findCluster(u *unit.Unit) (*aks.Cluster, finding.Place, error) {
	if u.Cluster != nil {
		place := u.ClusterSource.At("")
		place.Object = "Cluster/" + u.Cluster.Name
		return u.Cluster, place, nil
	}
	declared, err := agentpool.Declared(u, "")
	if err != nil {
		return nil, finding.Place{}, err
	}
	if len(declared.Clusters) != 1 {
		return nil, finding.Place{}, errNoCluster
	}
	spec := declared.Clusters[0]
	return declared.AsCluster(spec), spec.Field(""), nil
}

func (s *subject) usesKubenet() bool { return s.Network.Plugin == "kubenet" }

func (s *subject) hasBasicLoadBalancer() bool { return s.Network.LoadBalancerSKU == "basic" }

func (s *subject) hasNodeIPBackendPool() bool { return s.Network.BackendPoolType == "nodeip" }

// usesServicePrincipal trusts the identity over the client ID, which tools that scrub an export replace.
func (s *subject) usesServicePrincipal() bool { return s.ServicePrincipal && s.identityType() == "" }

// mustLeaveAvailabilitySets is true where a step needs it: az reimages no availability set.
func (s *subject) mustLeaveAvailabilitySets() bool {
	return s.hasPool(s.isAvailabilitySet) && (s.hasBasicLoadBalancer() || s.usesServicePrincipal())
}

func (s *subject) mustUpgradeKubernetes() bool {
	needed := s.usesKubenet() || s.hasBasicLoadBalancer() || s.mustLeaveAvailabilitySets()
	return needed && isOlder(s.KubernetesVersion, oldestKubernetes)
}

func (s *subject) hasOldAz() bool { return isOlder(s.unit.Estate.AzVersion, oldestAz) }

func (s *subject) lacksWorkloadIdentity() bool {
	return s.Target != NAP && (!s.OIDCIssuer || !s.WorkloadIdentity)
}

// mustRemovePolicyEngine is true where the engine stands in the way of the move to overlay.
func (s *subject) mustRemovePolicyEngine() bool { return s.usesKubenet() && s.Network.Policy != "" }

func (s *subject) movesToCilium() bool {
	losesPolicyEngine := s.Network.Policy == "calico" || s.mustRemovePolicyEngine()
	return s.Network.Dataplane != "cilium" && (s.Cilium || losesPolicyEngine)
}

func (s *subject) mustTurnNAPOff() bool { return s.NAP && (s.Target != NAP || s.movesToCilium()) }

func (s *subject) keepsNAPOn() bool { return s.NAP && !s.mustTurnNAPOff() }

// poolNames lists the agent pools that pass a test.
func (s *subject) poolNames(test func(aks.AgentPool) bool) []string {
	var names []string
	for _, pool := range s.Pools {
		if test(pool) {
			names = append(names, pool.Name)
		}
	}
	return names
}

func (s *subject) hasPool(test func(aks.AgentPool) bool) bool {
	return slices.ContainsFunc(s.Pools, test)
}

func isSystem(pool aks.AgentPool) bool { return pool.System }

func isWindows(pool aks.AgentPool) bool { return pool.Windows }

// isAutoscaled leaves Windows pools out, because those are deleted.
func isAutoscaled(pool aks.AgentPool) bool { return pool.Autoscaled && !pool.Windows }

// isOlder is false of a version that is unknown.
func isOlder(have, than string) bool {
	parsed, err := version.ParseGeneric(have)
	return err == nil && parsed.LessThan(version.MustParseGeneric(than))
}
