package migrate

import (
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
)

const (
	nodefitChart = "charts/nodefit"
	// karpenterSource is Microsoft's repository at the chart's version, because the script and its template change with it.
	karpenterSource = "https://raw.githubusercontent.com/Azure/karpenter-provider-azure/v${KARPENTER_VERSION:?}/"
)

func (s *subject) installProvider() []Step {
	p, needed := s.providerToInstall()
	if !needed {
		return nil
	}
	step := Step{
		ID:         "install",
		Title:      "Install the provider",
		Reversible: true,
		Lines:      p.installNodefit(),
		Verify:     "kubectl rollout status -n kube-system deployment/" + p.release,
	}
	if p.Target == SelfHosted {
		step.Lines = p.installKarpenter()
		step.Note = "karpenter-values.yaml holds the cluster's bootstrap token, so keep it out of version control."
	}
	if p.usesScaleSets() {
		step.Note = "Its nodes are in ordinary agent pools, so AKS's auto-upgrade and auto-repair act on them outside " +
			"Karpenter's budgets. nodefit migrate check says which channels are on, and how to turn them off or schedule them."
	}
	if p.Target == Nodefit && p.Machines {
		step.Note = "It launches through the Machines API, a preview that a subscription may not have."
	}
	return []Step{step}
}

func (p hostedProvider) prerequisites() []string {
	requireHelm := require("command -v helm > /dev/null", "Install helm.")
	if p.Target == Nodefit {
		return []string{
			requireHelm,
			requireVariable("NODEFIT_IMAGE", "the repository of nodefit's image"),
			require("test -d "+nodefitChart, "Run this from a checkout of nodefit, which has "+nodefitChart+"."),
		}
	}
	lines := []string{
		requireHelm,
		requireVariable("KARPENTER_VERSION", "a version of Microsoft's chart, 1.6.6 or later, without a v"),
		requireJq,
		require(
			"yq --version | grep mikefarah > /dev/null",
			"Install yq from github.com/mikefarah/yq. Python's yq will not do.",
		),
		require("test -s ~/.ssh/id_rsa.pub", "configure-values.sh needs ~/.ssh/id_rsa.pub. Run: ssh-keygen -t rsa"),
	}
	if p.subscriptionFlag() != nil {
		isDefault := "test " + outputOf("az account show --query id") + " = " + p.subscriptionWord()
		advice := "configure-values.sh uses az's default subscription. Run: " + p.inSubscription("az account set")
		lines = append(lines, require(isDefault, advice))
	}
	return lines
}

// installKarpenter has Microsoft's script write the chart's values, the bootstrap token among them.
func (p hostedProvider) installKarpenter() []string {
	const logsAzureCalls = "false"
	configure := finding.Command(
		"bash",
		"configure-values.sh",
		p.Name,
		p.ID.Group(),
		p.serviceAccount,
		p.identity(),
		logsAzureCalls,
	)
	lines := []string{
		`curl -fsSLO "` + karpenterSource + `hack/deploy/configure-values.sh"`,
		`curl -fsSLO "` + karpenterSource + `karpenter-values-template.yaml"`,
		"(umask 077; " + configure + ")",
	}
	if subnet := p.SubnetID(); subnet != "" { // the script takes the network's first subnet, whichever that is
		const setSubnet = `(.controller.env[] | select(.name == "VNET_SUBNET_ID")).value = strenv(SUBNET)`
		edit := finding.Command("yq", "-i", setSubnet, "karpenter-values.yaml")
		lines = append(lines, "SUBNET="+finding.Command(string(subnet))+" "+edit)
	}
	const chart = `oci://mcr.microsoft.com/aks/karpenter/karpenter --version "${KARPENTER_VERSION:?}"`
	return append(lines, "helm upgrade --install karpenter "+chart+" -n kube-system --values karpenter-values.yaml --wait")
}

func (p hostedProvider) installNodefit() []string {
	words := []string{
		"helm upgrade --install nodefit " + nodefitChart + " -n kube-system --wait",
		`image.repository="${NODEFIT_IMAGE:?}"`,
		finding.Command("azure.resourceGroup=" + p.ID.Group()),
		finding.Command("azure.clusterName=" + p.Name),
		"azure.subscriptionID=" + p.subscriptionWord(),
		"azure.clientID=" + p.identityField(p.identity(), "clientId"),
	}
	if p.usesScaleSets() {
		words = slices.Insert(words, 1, "provider.launcher="+p.provider().Launcher)
	}
	return []string{strings.Join(words, " --set-literal ")}
}
