package migrate

import (
	"cmp"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
)

// hostedProvider is a provider that the user runs in kube-system.
type hostedProvider struct {
	*subject
	release        string
	serviceAccount string
}

func (s *subject) turnWorkloadIdentityOn() []Step {
	if !s.lacksWorkloadIdentity() {
		return nil
	}
	return s.doneWhen("oidcIssuerProfile.enabled && securityProfile.workloadIdentity.enabled", Step{
		ID:     "workload-identity",
		Title:  "Turn the OIDC issuer and workload identity on",
		Effect: "The API server restarts, and service account tokens get a new issuer.",
		Lines:  []string{s.azCluster("update", "--enable-oidc-issuer", "--enable-workload-identity")},
	})
}

// providerToInstall is the provider that the user is to host, unless it runs already.
func (s *subject) providerToInstall() (p hostedProvider, needed bool) {
	switch s.Target {
	case SelfHosted:
		p = hostedProvider{subject: s, release: "karpenter", serviceAccount: "karpenter-sa"}
	case Nodefit:
		p = hostedProvider{subject: s, release: "nodefit", serviceAccount: "nodefit"}
	default:
		return p, false
	}
	return p, !p.isRunning()
}

func (s *subject) prepareProviderIdentity() []Step {
	p, needed := s.providerToInstall()
	if !needed {
		return nil
	}
	steps := []Step{p.createIdentity(), p.federateIdentity()}
	if p.usesScaleSets() {
		steps = append(steps, p.defineRole())
	}
	return append(steps, p.grantRoles())
}

func (p hostedProvider) isRunning() bool {
	// The check has reported any fault in the manifests.
	ready, _ := p.unit.Select(func(o manifest.Object) bool {
		return o.Kind() == "Deployment" && o.Name() == p.release && o.Node.At("status.readyReplicas").Int() > 0
	})
	return len(ready) > 0
}

func (p hostedProvider) identity() string { return p.Name + "-" + p.release }

// identityField is a word for a shell that holds a field of an identity in the cluster's resource group.
func (s *subject) identityField(identity, field string) string {
	return outputOf(s.az("identity show", "-n", identity, "--query", field))
}

func (p hostedProvider) createIdentity() Step {
	return Step{
		ID:         "identity",
		Title:      "Create the provider's identity",
		Reversible: true,
		Lines:      []string{p.az("identity create", "-n", p.identity())},
		Verify:     p.az("identity show", "-n", p.identity()),
	}
}

func (p hostedProvider) federateIdentity() Step {
	create := p.az("identity federated-credential create",
		"--identity-name", p.identity(),
		"-n", p.release,
		"--subject", "system:serviceaccount:kube-system:"+p.serviceAccount,
		"--audiences", "api://AzureADTokenExchange",
	)
	issuer := outputOf(p.azCluster("show", "--query", "oidcIssuerProfile.issuerUrl"))
	return Step{
		ID:         "federated-credential",
		Title:      "Let its service account sign in as that identity",
		Reversible: true,
		Lines:      []string{create + " --issuer " + issuer},
		Verify:     p.az("identity federated-credential list", "--identity-name", p.identity()),
	}
}

// grant is a role at a scope, which is a word for a shell.
type grant struct {
	role  string
	scope string
	// roleWord stands for the role where its name has to be worked out by the shell.
	roleWord string
}

func (g grant) command(principal string) string {
	return "az role assignment create --assignee-principal-type ServicePrincipal --assignee-object-id " + principal +
		" --role " + cmp.Or(g.roleWord, finding.Command(g.role)) + " --scope " + g.scope
}

func (p hostedProvider) grantRoles() Step {
	principal := p.identityField(p.identity(), "principalId")
	step := Step{
		ID:         "roles",
		Title:      "Give the identity its roles",
		Reversible: true,
		Verify:     p.inSubscription("az role assignment list --all") + " --assignee " + principal,
	}
	for _, grant := range p.grants() {
		step.Lines = append(step.Lines, grant.command(principal))
	}
	return step
}

func (p hostedProvider) grants() []grant {
	subscription := "/subscriptions/" + p.subscriptionWord()
	var grants []grant
	if p.Target == SelfHosted {
		nodeGroup := subscription + finding.Command("/resourceGroups/"+p.NodeResourceGroup)
		grants = []grant{
			{role: "Virtual Machine Contributor", scope: nodeGroup},
			{role: "Network Contributor", scope: nodeGroup},
			{role: "Managed Identity Operator", scope: nodeGroup},
		}
		// The provider attaches the kubelet's identity to each VM, and one that the user brought is elsewhere.
		if kubelet := p.kubeletIdentity(); kubelet != "" && !strings.EqualFold(kubelet.Group(), p.NodeResourceGroup) {
			grants = append(grants, grant{role: "Managed Identity Operator", scope: finding.Command(string(kubelet))})
		}
	} else {
		cluster := "/resourceGroups/" + p.ID.Group() + "/providers/Microsoft.ContainerService/managedClusters/" + p.Name
		onCluster := grant{role: "Azure Kubernetes Service Contributor Role", scope: subscription + finding.Command(cluster)}
		if p.usesScaleSets() {
			onCluster.roleWord = p.roleWord()
		}
		grants = []grant{{role: "Reader", scope: subscription}, onCluster}
	}
	return append(grants, p.networkGrants()...)
}
