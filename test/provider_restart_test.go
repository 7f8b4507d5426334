package test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/karpenter"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
)

// newSize is a size that the catalogue lacks.
const newSize = "Standard_D2s_v9"

// A controller that starts without knowing something about its nodes destroys none of them.
func TestFleetOutlivesWhatTheControllerDoesNotKnow(t *testing.T) {
	withEachLauncher(t, fleetOutlivesIgnorance)
}

func fleetOutlivesIgnorance(t *testing.T, gates *fit.Provider) {
	seed := append(onlyNewSize(t), demoCluster(t))
	s := launcherStage(t, gates, sandbox.Options{Time: fleetSpeed}, seed...)
	s.apply(poolOfNewSize())
	s.step(t, "failover", failover)
	s.step(t, "wrong API server", wrongAPIServer)
	if !gates.UsesPools { // the first release made no scale sets
		s.step(t, "upgrade", upgrade)
	}
	s.step(t, "sizes unreadable", sizesUnreadable)
	s.step(t, "NodeClaims lost", nodeClaimsLost)
}

func poolOfNewSize() input.File { return fleetPool(fixture.Require("sku-name", "In", newSize), "") }

// onlyNewSize is the sizes and prices of a subscription that has nothing but newSize.
func onlyNewSize(t *testing.T) []input.File {
	catalogue := map[string]*vmsize.Size{}
	for _, size := range vmsize.Catalogue("eastus") {
		catalogue[size.Name] = size
	}
	if catalogue[newSize] != nil {
		t.Fatalf("the catalogue has %s now, so the test needs another", newSize)
	}
	size := *catalogue["Standard_D2s_v3"]
	size.Name = newSize
	sizes := doc.List(sandbox.SizeEntry(&size))
	prices := doc.List(sandbox.PriceEntries("eastus", newSize, vmsize.Price{OnDemand: 0.1})...)
	return []input.File{
		{Name: "sizes.json", Data: sizes.JSON()},
		{Name: "prices.json", Data: doc.Of(doc.Members{"Items": prices}).JSON()},
	}
}

// failover kills the leader of two replicas while it has launches in flight.
func failover(_ *testing.T, s *stage) {
	s.start()
	s.until("a leader", s.leader, ".")
	firstLeader := s.leader()
	standby := s.startReplica()
	s.until("the standby", standby.scrape, `leader_election_master_status\S* 0`)
	claims := s.launchWithoutProviderIDs(fleetSize / 2)

	s.stop()
	s.controller = standby
	s.showProviderIDs()
	s.untilTrue("another leader", func() bool { return s.leader() != firstLeader })
	s.untilRunning(fleetSize / 2)
	s.untilSettled()
	s.wantClaims(claims)

	s.apply(onePodANode(fleetSize))
	s.untilRunning(fleetSize)
	s.untilSettled()
	s.wantLaunches(fleetSize)
}

// wrongAPIServer shows the fleet to a controller whose cluster knows nothing of it.
func wrongAPIServer(t *testing.T, s *stage) {
	s.stop()
	if !s.gates.UsesPools {
		s.tagAsFirstRelease(s.machines()[:1]) // too few for the guard against many orphans to be what saves it
	}
	writes := s.azure.Stats().Writes

	wrong := &stage{Cluster: startCluster(t), tb: t, azure: s.azure, gates: s.gates, program: s.program}
	wrong.install(launcherValues(s.gates))
	wrong.apply(poolOfNewSize())
	wrong.start()
	wrong.untilFleetCondition("OrphansHandled=False 4 machines in nodefit's pools cannot be proved")
	wrong.untilMetrics(`nodefit_machines_of_other_clusters 4\n`)
	wrong.untilListedFor(karpenter.OrphanGrace + time.Minute)
	wrong.wantNoWritesSince(writes)
	wrong.wantLoggedAtABoundedRate("cannot be proved")
}

// upgrade starts on machines as the first release left them.
func upgrade(t *testing.T, s *stage) {
	s.stop()
	claims := s.claimNames()
	s.tagAsFirstRelease(s.machines())
	clusterUID := string(named(s, &corev1.Namespace{}, metav1.NamespaceSystem).UID)
	lacksUID := func(m machine) bool { return m.tags[launcher.TagClusterUID] != clusterUID }

	s.start()
	s.untilTrue("the cluster's UID on every machine", func() bool {
		machines := s.machines()
		return len(machines) == fleetSize && !slices.ContainsFunc(machines, lacksUID)
	})
	s.untilEvent("TookOverMachine")
	s.untilDriftIsJudged()
	s.wantClaims(claims)
	if strings.Contains(s.log(), "is to be replaced") {
		t.Error("a machine was drifted until it was tagged")
	}
}

// tagAsFirstRelease leaves machines only the tags that commit 88255e0 wrote. The hashes are as it made them for fleetPool.
func (s *stage) tagAsFirstRelease(machines []machine) {
	for _, m := range machines {
		tags := doc.TextMap(map[string]string{
			"karpenter.azure.com_cluster": "demo",
			"karpenter.sh_nodepool":       fleetClass,
			"compute.aks.billing":         "linux",
			claimTag:                      m.claim,
			"nodefit-class-hash":          "3f69f6d7e54b02d3",
			"nodefit-tags-hash":           "52133ddf",
		})
		link := arm.Path(aks.ID(m.source.Get("id").Str()), arm.MachinesVersion)
		s.putResource(link, m.source.With(tags, "properties", "tags"))
	}
}

// sizesUnreadable restarts without the subscription's sizes, on nodes of a size that the catalogue lacks.
func sizesUnreadable(_ *testing.T, s *stage) {
	s.stop()
	claims := s.claimNames()
	s.ageClaimsPast(time.Hour) // Karpenter looks for a node's size only once it is an hour old
	s.makeUnavailable("/skus")
	s.start()
	s.untilFleetCondition("AzureDataFresh=False sizes")
	s.untilTrue("Karpenter's look for drift", func() bool { return s.reconciles("nodeclaim.disruption") >= len(claims) })
	s.wantClaims(claims)

	s.makeAvailable()
	s.untilFleetCondition("ClusterReady=True")
	s.untilDriftIsJudged()
	s.wantClaims(claims)
}

func (s *stage) ageClaimsPast(age time.Duration) {
	for _, name := range s.claimNames() {
		fixture.NoError(s.tb, s.Backdate(s.tb.Context(), "karpenter.sh/nodeclaims", name, 2*age))
	}
	isYounger := func(claim karpv1.NodeClaim) bool { return time.Since(claim.CreationTimestamp.Time) < age }
	s.untilTrue("old NodeClaims", func() bool { return !slices.ContainsFunc(s.claims(), isYounger) })
}

// nodeClaimsLost restarts on a cluster that was restored without its NodeClaims. The provider removes their machines
// only once a person and the pods' budget have both allowed it.
func nodeClaimsLost(t *testing.T, s *stage) {
	isOwned := func(node corev1.Node) bool { return len(node.OwnerReferences) > 0 }
	s.untilTrue("Nodes that no NodeClaim owns", func() bool { return !slices.ContainsFunc(s.nodes(), isOwned) })
	s.stop()
	s.forbidEvictions()
	lost := s.loseClaims()
	writes := s.azure.Stats().Writes
	pods := s.podNames()

	s.start()
	s.untilFleetCondition("OrphansHandled=False 4 of 4 machines have no NodeClaim")
	s.untilMetrics(`nodefit_orphan_removal_halted 1\n`, `nodefit_orphaned_machines 4\n`)
	s.untilListedFor(karpenter.OrphanGrace + time.Minute)
	s.wantNoWritesSince(writes)
	isLeaving := func(node corev1.Node) bool { return node.Spec.Unschedulable || node.DeletionTimestamp != nil }
	if slices.ContainsFunc(s.nodes(), isLeaving) {
		t.Fatal("a node is cordoned or deleted, and no person has allowed that")
	}

	s.allowRemovalAsTheConditionSays()
	s.untilTrue("every drain to wait", func() bool { return strings.Count(s.events(), "DrainBlocked") >= fleetSize })
	s.untilListedFor(time.Minute)
	s.wantNoWritesSince(writes)
	if diff := gocmp.Diff(pods, s.podNames()); diff != "" {
		t.Fatalf("pods were evicted against their budget:\n%s", diff)
	}

	s.apply(webBudget(fleetSize))
	s.untilTrue("the orphans to go", func() bool { return !slices.ContainsFunc(lost, s.hasMachine) })
	s.untilRunning(fleetSize)
	s.untilSettled()
	s.untilCount("Nodes", func() int { return len(s.nodes()) }, fleetSize)
	s.untilFleetCondition("OrphansHandled=True")
}

func (s *stage) forbidEvictions() {
	s.apply(webBudget(0))
	healthyPods := func() int {
		budget := list(s, &policyv1.PodDisruptionBudgetList{}).Items[0]
		return int(budget.Status.CurrentHealthy)
	}
	s.untilCount("pods under the budget", healthyPods, fleetSize)
}

// loseClaims deletes every NodeClaim without its finalizer, and names them.
func (s *stage) loseClaims() []string {
	names := s.claimNames()
	for _, claim := range s.claims() {
		s.patch(&claim, `{"metadata": {"finalizers": null}}`)
		s.delete(&claim)
	}
	return names
}

func (s *stage) allowRemovalAsTheConditionSays() {
	conditions := s.conditions(fleetClass)
	command := regexp.MustCompile(`kubectl annotate --overwrite namespace (\S+) (\S+)=(\S+)`).
		FindStringSubmatch(conditions)
	if command == nil {
		s.tb.Fatalf("no condition gives the command:\n%s", conditions)
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: command[1]}}
	s.annotate(namespace, command[2], command[3])
}
