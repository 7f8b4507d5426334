package nodepool

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// scenario is random inputs, in a form that a test can edit as a user would edit their files.
type scenario struct {
	Pools   []*scenarioPool
	Classes map[string]*scenarioClass
	// Quota holds the used and allowed vCPUs by name, and is empty where quota is unknown.
	Quota map[string][2]int
	// Denied holds the conditions of policies that deny.
	Denied    []string
	Subnet    string
	Catalogue bool
	// Launcher is empty for NAP.
	Launcher string
}

type scenarioPool struct {
	Name         string
	ClassName    string
	ClassKind    string
	Requirements []scenarioTerm
	Limits       map[string]string
	Replicas     *int
	VCPUsInUse   int
	SpotTaint    bool
	StartupTaint bool
}

type scenarioTerm struct {
	Key       string   `json:"key"`
	Operator  string   `json:"operator"`
	Values    []string `json:"values,omitempty"`
	MinValues int      `json:"minValues,omitempty"`
}

type scenarioClass struct {
	APIVersion    string
	ImageFamily   string
	DiskField     string
	DiskGiB       int
	TrustedLaunch bool
	Streaming     bool
	// MaxPods is 0 where it is not set.
	MaxPods int
}

func term(key, operator string, values ...string) scenarioTerm {
	if strings.HasPrefix(key, "sku-") {
		key = "karpenter.azure.com/" + key
	}
	return scenarioTerm{Key: key, Operator: operator, Values: values}
}

const capacityKey = "karpenter.sh/capacity-type"

var (
	sizeTerms = []scenarioTerm{
		term("sku-series", "In", "Ds_v3"),
		term("sku-series", "In", "Ds_v3", "Dds_v4"),
		term("sku-series", "In", "Ds_v5", "Dps_v6"),
		term("sku-family", "In", "D"),
		term("sku-family", "In", "B"),
		term("sku-family", "In", "N"),
		term("sku-family", "NotIn", "D"),
		term("sku-name", "In", "Standard_E4d_v5"),
		term("sku-name", "In", "Standard_D2s_v3", "Standard_D8s_v3"),
		term("sku-gpu-name", "In", "A100"),
		{Key: labels.SKUSeries, Operator: "In", Values: []string{"Ds_v3", "Dds_v4"}, MinValues: 2},
	}
	otherTerms = []scenarioTerm{
		term(capacityKey, "In", "on-demand"),
		term(capacityKey, "In", "on-demand"),
		term(capacityKey, "In", "spot"),
		term(zoneKey, "In", "westeurope-1"),
		term("sku-cpu", "Gt", "16"),
		term("sku-cpu", "Lt", "9"),
		term("sku-version", "In", "3"),
		term("kubernetes.io/arch", "In", "arm64"),
		term("sku-storage-ephemeralos-maxsize", "Gt", "40"),
	}
	mistakenTerms = []scenarioTerm{
		term(zoneKey, "In", "3"),
		term(zoneKey, "In", "2", "4"),
		term(zoneKey, "In", "westeurope-4"),
		term(osKey, "In", "windows"),
		term(osKey, "In", "linux", "windows"),
		term("sku-family", "In", "d"),
		term("sku-family", "In", "Dsv3"),
		term("sku-family", "In", "Dsv3", "E"),
		term("sku-gpu-name", "In", "H100"),
		term("sku-familly", "In", "D"),
		term("karpenter.k8s.aws/instance-family", "In", "E"),
		term("karpenter.k8s.aws/instance-hypervisor", "In", "nitro"),
	}
	// launcherTerms are what the scale-sets launcher takes otherwise than the others do.
	launcherTerms = []scenarioTerm{
		term(capacityKey, "In", "spot", "on-demand"),
		term(capacityKey, "In", "Spot"),
		term(capacityKey, "NotIn", "on-demand"),
		term(labels.ScaleSetPriority, "In", "regular"),
		term(labels.ScaleSetPriority, "In", "regular", "spot"),
		term(labels.ScaleSetPriority, "In", "spot"),
		term(labels.ScaleSetPriority, "DoesNotExist"),
		term(labels.Mode, "In", "system"),
		term(labels.Mode, "In", "system", "user"),
		term(labels.EBPFDataplane, "In", "cilium"),
		term("example.com/team", "In", "a", "b"),
		term("node-role.kubernetes.io/worker", "In", "yes"),
	}
	deniedConditions = []string{
		`{"field": "` + fit.TypeAgentPool + `/vmSize", "in": ["Standard_D2s_v3", "Standard_D8ds_v4"]}`,
		checktest.OfType(fit.TypeDisk),
		onVMSize("in", "Standard_D2s_v3", "Standard_D8ds_v4"),
		onVMSize("notIn", "Standard_D8s_v3", "Standard_D4ds_v4", "Standard_E4d_v5"),
		lacksTeamTag,
	}
	// listedSizes has several quota families, Arm sizes, GPUs, and local disks of every kind.
	listedSizes = strings.Fields(`D2s_v3 D4s_v3 D8s_v3 D32s_v3 D2ds_v4 D4ds_v4 D8ds_v4 D48ds_v4 D2s_v5 D16s_v5 D2ps_v6
		D32ps_v6 E4d_v5 E8s_v3 B2ms B20ms NC4as_T4_v3 NC24ads_A100_v4`)
)

func onVMSize(operator string, names ...string) string {
	const condition = `{"allOf": [%s, {"field": "Microsoft.Compute/virtualMachines/sku.name", %q: %s}]}`
	return fmt.Sprintf(condition, checktest.OfType(fit.TypeVM), operator, doc.Texts(names...))
}

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return choices[rapid.Uint64().Draw(t, label)*0x9E3779B97F4A7C15>>32%uint64(len(choices))] // evenly, as rapid does not
}

func oneIn(t *rapid.T, label string, n int) bool {
	chances := make([]bool, n)
	chances[n-1] = true
	return oneOf(t, label, chances...)
}

// mostly gives what is right, and now and then a mistake.
func mostly(t *rapid.T, right, mistake string) string {
	if oneIn(t, mistake, 25) {
		return mistake
	}
	return right
}

func drawScenario(t *rapid.T, families []string) *scenario {
	s := &scenario{
		Classes:   map[string]*scenarioClass{},
		Quota:     map[string][2]int{},
		Subnet:    oneOf(t, "subnet", "10.0.0.0/16", "10.0.0.0/16", "10.0.0.0/16", "10.0.0.0/24"),
		Catalogue: oneIn(t, "catalogue", 10),
		Launcher:  oneOf(t, "launcher", "", "", "", "", "", "machines", "scale-sets", "scale-sets", "scale-sets"),
	}
	for _, name := range []string{"alpha", "bravo", "charlie"}[:oneOf(t, "pools", 1, 1, 2, 2, 3)] {
		class := oneOf(t, "class", name, "alpha")
		if s.Classes[class] == nil {
			s.Classes[class] = drawClass(t)
		}
		s.Pools = append(s.Pools, drawPool(t, name, class))
	}
	if s.Launcher == fit.ScaleSets.Launcher {
		drawLauncherSettings(t, s.Pools[0], s.Classes["alpha"])
	}
	if last := s.Pools[len(s.Pools)-1]; last.Replicas == nil && oneIn(t, "leftover", 15) {
		last.Name = "default"
	}
	if !oneIn(t, "unknown quota", 5) {
		s.Quota["cores"] = [2]int{10, oneOf(t, "regional", 10, 30, 61, 500, 500)}
		s.Quota["lowPriorityCores"] = [2]int{0, oneOf(t, "spot", 0, 10, 100)}
		for _, family := range families {
			s.Quota[family] = [2]int{4, oneOf(t, family, 4, 15, 40, 100)}
		}
	}
	for range oneOf(t, "policies", 0, 0, 1, 1, 2) {
		s.Denied = append(s.Denied, oneOf(t, "denied", deniedConditions...))
	}
	return s
}

func drawLauncherSettings(t *rapid.T, pool *scenarioPool, class *scenarioClass) {
	for range oneOf(t, "launcher terms", 0, 1, 1, 2) {
		pool.Requirements = append(pool.Requirements, oneOf(t, "launcher term", launcherTerms...))
	}
	pool.SpotTaint = oneIn(t, "Spot taint", 4)
	pool.StartupTaint = oneIn(t, "startup taint", 6)
	class.Streaming = oneIn(t, "artifact streaming", 8)
	class.MaxPods = oneOf(t, "maxPods", 0, 0, 0, 20, 110)
}

func drawClass(t *rapid.T) *scenarioClass {
	return &scenarioClass{
		APIVersion:    mostly(t, "karpenter.azure.com/v1beta1", "karpenter.azure.com/v1alpha2"),
		ImageFamily:   mostly(t, "Ubuntu", "ubuntu"),
		DiskField:     mostly(t, "osDiskSizeGB", "osDiskSizeGb"),
		DiskGiB:       oneOf(t, "disk", 32, 64, 128, 128, 160, 160),
		TrustedLaunch: oneIn(t, "trusted launch", 4),
	}
}

func drawPool(t *rapid.T, name, class string) *scenarioPool {
	pool := &scenarioPool{
		Name:      name,
		ClassName: mostly(t, class, class+"s"),
		ClassKind: mostly(t, "AKSNodeClass", "EC2NodeClass"),
		Limits:    map[string]string{},
	}
	if !oneIn(t, "any size", 5) {
		pool.Requirements = append(pool.Requirements, oneOf(t, "sizes", sizeTerms...))
	}
	for range oneOf(t, "other terms", 0, 1, 1, 2) {
		pool.Requirements = append(pool.Requirements, oneOf(t, "term", otherTerms...))
	}
	if oneIn(t, "mistaken", 4) {
		pool.Requirements = append(pool.Requirements, oneOf(t, "mistake", mistakenTerms...))
	}
	switch oneOf(t, "growth", "static", "unlimited", "cpu", "cpu", "cpu", "running", "memory") {
	case "static":
		pool.Replicas = new(oneOf(t, "replicas", 2, 9, 30))
	case "cpu":
		pool.Limits["cpu"] = oneOf(t, "limit", "1", "16", "31", "64", "1000")
	case "running":
		pool.Limits["cpu"] = "80"
		pool.VCPUsInUse = 40
	case "memory":
		pool.Limits["memory"] = oneOf(t, "limit", "1Gi", "256Gi")
	}
	return pool
}

func (s *scenario) String() string {
	text, _ := json.Marshal(s) // it has nothing that JSON cannot hold
	return string(text)
}

func (s *scenario) clone(tb testing.TB) *scenario {
	var copied scenario
	fixture.NoError(tb, json.Unmarshal([]byte(s.String()), &copied))
	return &copied
}

func (p *scenarioPool) manifest(tb testing.TB) input.File {
	const manifest = `{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": %q},
		"spec": {%s "template": {"spec": {%s
			"nodeClassRef": {"group": "karpenter.azure.com", "kind": %q, "name": %q}, "requirements": %s}}},
		"status": {"resources": {"cpu": "%d"}}}`
	growth := ""
	if p.Replicas != nil {
		growth = fmt.Sprintf(`"replicas": %d,`, *p.Replicas)
	}
	if len(p.Limits) > 0 {
		growth += fmt.Sprintf(`"limits": %s,`, doc.TextMap(p.Limits))
	}
	requirements := fixture.Must(json.Marshal(append([]scenarioTerm{}, p.Requirements...)))(tb)
	taints := ""
	if p.SpotTaint {
		taints = `"taints": [{"key": "kubernetes.azure.com/scalesetpriority", "value": "spot", "effect": "NoSchedule"}],`
	}
	if p.StartupTaint {
		taints += `"startupTaints": [{"key": "example.com/starting", "effect": "NoSchedule"}],`
	}
	return fixture.Text(
		p.Name+".json",
		manifest,
		p.Name,
		growth,
		taints,
		p.ClassKind,
		p.ClassName,
		requirements,
		p.VCPUsInUse,
	)
}

func (c *scenarioClass) manifest(name string) input.File {
	const manifest = `{"apiVersion": %q, "kind": "AKSNodeClass", "metadata": {"name": %q},
		"spec": {"imageFamily": %q, %q: %d, "security": {"trustedLaunch": {"vtpm": %t}}%s}}`
	more := ""
	if c.Streaming {
		more = `, "artifactStreaming": {"enabled": true}`
	}
	if c.MaxPods > 0 {
		more += fmt.Sprintf(`, "maxPods": %d`, c.MaxPods)
	}
	return fixture.Text(
		name+"-class.json",
		manifest,
		c.APIVersion,
		name,
		c.ImageFamily,
		c.DiskField,
		c.DiskGiB,
		c.TrustedLaunch,
		more,
	)
}

// survey writes the scenario as files, and reads those as check does.
func (s *scenario) survey(tb testing.TB, listing input.File) *survey.Survey {
	inputs := files(cluster, checktest.Subnet(s.Subnet))
	if !s.Catalogue {
		inputs = append(inputs, listing)
	}
	if len(s.Quota) > 0 {
		inputs = append(inputs, fixture.Usage(s.Quota))
	}
	for i, condition := range s.Denied {
		inputs = append(inputs, checktest.Policy("p"+strconv.Itoa(i), "deny", condition))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Classes)) {
		inputs = append(inputs, s.Classes[name].manifest(name))
	}
	for _, pool := range s.Pools {
		inputs = append(inputs, pool.manifest(tb))
	}
	return checktest.Survey(tb, fit.Options{Provider: fit.WithLauncher(s.Launcher)}, inputs...)
}
