package scalesets

import (
	"maps"
	"strings"
	"testing"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/test/fixture"
)

func plainRequest(t *testing.T) launcher.Request {
	site := fixture.Site(t, fit.Options{Provider: fit.ScaleSets}, fixture.Example(t, "invisible-policy")...)
	node := fit.Node{
		Site:  site,
		Pool:  "app",
		Class: v1beta1.Default("a"),
		Size:  site.Size("D8ds_v5"),
		Zones: []string{"1"},
		Disk:  fit.OSDisk{Type: fit.Ephemeral},
	}
	nodeLabels := map[string]string{"team": "blue", "tier": "1", labels.Mode: "user", corev1.LabelArchStable: "amd64"}
	return launcher.Request{Node: node, Claim: "a", Labels: nodeLabels, OwnLabels: []string{"tier"}}
}

var dedicated = corev1.Taint{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}

func TestWhatMakesAnotherShape(t *testing.T) {
	plain := plainRequest(t)
	for name, c := range map[string]struct {
		change  func(*launcher.Request)
		differs bool
	}{
		"NodePool":      {func(r *launcher.Request) { r.Pool = "other" }, true},
		"size":          {func(r *launcher.Request) { r.Size = r.Site.Size("D4ds_v5") }, true},
		"zone":          {func(r *launcher.Request) { r.Zones = nil }, true},
		"priority":      {func(r *launcher.Request) { r.Spot = true }, true},
		"disk":          {func(r *launcher.Request) { r.Disk.Type = fit.Managed }, true},
		"node class":    {func(r *launcher.Request) { r.Class.Spec.MaxPods = new(int32(50)) }, true},
		"class's name":  {func(r *launcher.Request) { r.Class.Name = "b" }, true}, // each class has tags of its own
		"label":         {func(r *launcher.Request) { r.Labels["team"] = "red" }, true},
		"taint":         {func(r *launcher.Request) { r.Taints = []corev1.Taint{dedicated} }, true},
		"NodeClaim":     {func(r *launcher.Request) { r.Claim = "b" }, false},
		"its own label": {func(r *launcher.Request) { r.Labels["tier"] = "2" }, false},
		"startup taint": {func(r *launcher.Request) { r.StartupTaints = []corev1.Taint{dedicated} }, false},
		"tag":           {func(r *launcher.Request) { r.Tags = map[string]string{"a": "b"} }, false},
	} {
		changed := plain
		changed.Class = plain.Class.DeepCopy()
		changed.Labels = maps.Clone(plain.Labels)
		c.change(&changed)
		if differs := fixture.Must(wishFor(changed))(t).shape != fixture.Must(wishFor(plain))(t).shape; differs != c.differs {
			t.Errorf("%s: the shape differs: %t", name, differs)
		}
	}
}

// The fields are those of an agent pool in API version 2025-10-01.
func TestThePoolOfASpotNode(t *testing.T) {
	request := plainRequest(t)
	request.Spot = true
	request.Taints = []corev1.Taint{fit.SpotTaint, dedicated}
	request.StartupTaints = []corev1.Taint{{Key: "starting", Effect: corev1.TaintEffectNoExecute}}
	request.Tags = map[string]string{"team": "blue"}
	request.Class.Spec.Security = &v1beta1.Security{TrustedLaunch: &v1beta1.TrustedLaunch{VTPM: new(true)}}
	wanted := fixture.Must(wishFor(request))(t)
	got := fixture.Must(doc.From(&sdk.AgentPool{Properties: &wanted.pool}))(t).Get("properties")
	want := fixture.Must(doc.FromJSON([]byte(`{
		"type": "VirtualMachineScaleSets", "mode": "User", "enableAutoScaling": false, "scaleDownMode": "Delete",
		"vmSize": "Standard_D8ds_v5", "availabilityZones": ["1"], "maxPods": 250, "orchestratorVersion": "1.34.3",
		"osType": "Linux", "osSKU": "Ubuntu", "osDiskType": "Ephemeral", "osDiskSizeGB": 128, "enableFIPS": false,
		"scaleSetPriority": "Spot", "scaleSetEvictionPolicy": "Delete", "spotMaxPrice": -1,
		"securityProfile": {"enableVTPM": true},
		"nodeLabels": {"team": "blue"},
		"nodeTaints": ["dedicated=:NoSchedule", "kubernetes.azure.com/scalesetpriority=spot:NoSchedule"],
		"tags": {"team": "blue", "nodefit-shape": "` + wanted.shape + `"}}`)))(t)
	if !doc.Equal(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestArtifactStreamingIsNotSupported(t *testing.T) {
	class := v1beta1.Default("a")
	class.Spec.ArtifactStreaming = &v1beta1.ArtifactStreaming{Enabled: new(true)}
	if err := (&Launcher{}).Supports(class); err == nil || !strings.Contains(err.Error(), "spec.artifactStreaming") {
		t.Errorf("got %v", err)
	}
}

func TestPoolNamesFollowTheShapeAndItsVersions(t *testing.T) {
	seen := map[string]bool{}
	for _, names := range [][]string{
		poolNames("a", "1.34", "202601"),
		poolNames("b", "1.34", "202601"),
		poolNames("a", "1.35", "202601"),
		poolNames("a", "1.34", "202602"),
	} {
		for _, name := range names {
			if seen[name] || len(name) > 12 || !poolName.MatchString(name) {
				t.Errorf("%s is taken twice, or is no name for a pool", name)
			}
			seen[name] = true
		}
	}
}

func TestLocate(t *testing.T) {
	l := &Launcher{Config: Config{Cluster: plainRequest(t).Site.Cluster}}
	group := "azure://" + string(l.Cluster.NodeGroupID())
	const sets = "/providers/Microsoft.Compute/virtualMachineScaleSets/"
	for providerID, want := range map[string]string{
		group + sets + "aks-nf0123456780-12345678-vmss/virtualMachines/0":                   "aks-nf0123456780-12345678-vmss000000",
		strings.ToLower(group) + sets + "aks-nf0123456780-12345678-vmss/virtualMachines/46": "aks-nf0123456780-12345678-vmss00001a",
		group + sets + "aks-apps-12345678-vmss/virtualMachines/0":                           "",
		group + "2" + sets + "aks-nf0123456780-12345678-vmss/virtualMachines/0":             "",
		placeholderID("shape", "a"): "",
	} {
		if at, found := l.locate(providerID); at.machine != want || found != (want != "") {
			t.Errorf("%s is at %+v", providerID, at)
		}
	}
}

func TestAPatchSparesTheLabelsThatAKSGuards(t *testing.T) {
	const patch = `{"metadata": {"resourceVersion": "7", "annotations": {"kubernetes.azure.com/a": "1"}, "labels": {
		"kubernetes.azure.com/os-sku": "Ubuntu", "topology.kubernetes.io/zone": "0", "team": "blue", "gone": null}},
		"spec": {"taints": null}}`
	const want = `{"metadata":{"annotations":{"kubernetes.azure.com/a":"1"},"labels":{"gone":null,"team":"blue"},` +
		`"resourceVersion":"7"},"spec":{"taints":null}}`
	if got := string(fixture.Must(withoutAKSLabels([]byte(patch), "metadata", "labels"))(t)); got != want {
		t.Errorf("got %s", got)
	}
}
