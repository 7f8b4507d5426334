package input

import (
	"cmp"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/policy"
)

// ResourceKind is what a piece of Azure's JSON is.
type ResourceKind string

// The kinds of Azure JSON that nodefit reads.
const (
	SizeEntry        ResourceKind = "size"
	UsageEntry       ResourceKind = "usage"
	PriceEntry       ResourceKind = "price"
	ClusterResource  ResourceKind = "cluster"
	AgentPool        ResourceKind = "agent pool"
	Subnet           ResourceKind = "subnet"
	ResourceGroup    ResourceKind = "resource group"
	Subscription     ResourceKind = "subscription"
	PolicyDefinition ResourceKind = "policy definition"
	PolicyAssignment ResourceKind = "policy assignment"
	PolicyExemption  ResourceKind = "policy exemption"
	AliasListing     ResourceKind = "alias listing"
	Feature          ResourceKind = "feature"
	virtualNetwork   ResourceKind = "virtual network"
	snapshotRecord   ResourceKind = "snapshot"
	azVersion        ResourceKind = "az version"
)

// Resource is a piece of Azure's JSON as it was given.
type Resource struct {
	Kind ResourceKind
	Node *doc.Node
}

func kindOf(n *doc.Node) ResourceKind {
	has := func(key string) bool { return n.Prop(key).Present() }
	switch {
	case !n.Is(doc.Object):
		return ""
	case n.Get("resourceType").Is(doc.String) && (n.Get("locations") != nil || n.Get("capabilities") != nil):
		return SizeEntry
	case has("armSkuName") && has("retailPrice"):
		return PriceEntry
	case n.Get("currentValue") != nil && n.Get("limit") != nil:
		return UsageEntry
	case has("policyRule") || has("policyDefinitions"):
		return PolicyDefinition
	case has("policyAssignmentId") && has("exemptionCategory"):
		return PolicyExemption
	case n.Get("kind").Str() == snapshotKind:
		return snapshotRecord
	case has("azure-cli"):
		return azVersion
	case has("namespace") && has("resourceTypes"):
		return AliasListing
	}
	id := aks.ID(n.Get("id").Str())
	switch resourceType := strings.ToLower(n.Get("type").Str()); {
	case resourceType == "microsoft.authorization/policyexemptions":
		return PolicyExemption
	case has("policyDefinitionId") && !has("policyAssignmentId") && !has("policyDefinitionReferenceId"):
		return PolicyAssignment
	case resourceType == "microsoft.containerservice/managedclusters", has("agentPoolProfiles"):
		return ClusterResource
	case resourceType == "microsoft.containerservice/managedclusters/agentpools":
		return AgentPool
	case resourceType == "microsoft.network/virtualnetworks":
		return virtualNetwork
	case id.Part("subnets") != "" && (has("addressPrefix") || has("addressPrefixes")):
		return Subnet
	case resourceType == "microsoft.features/providers/features":
		return Feature
	case id.Group() != "" && id.Key() == aks.GroupID(id.Subscription(), id.Group()).Key():
		return ResourceGroup
	case has("subscriptionId") && id.Name() == id.Subscription() && id != "":
		return Subscription
	}
	return ""
}

func (r *reader) azure(n *doc.Node) error {
	kind := kindOf(n)
	var fresh bool
	var err error
	switch s := r.set; kind {
	case "":
		s.Skipped[cmp.Or(n.Get("type").Str(), "other")]++
	case virtualNetwork:
		return r.each(n.Prop("subnets").Elements())
	case SizeEntry:
		fresh, err = r.size(n)
	case UsageEntry:
		fresh, err = r.usage(n)
	case PriceEntry:
		fresh, err = true, r.price(n)
	case ClusterResource:
		fresh, err = r.cluster(n)
	case AgentPool:
		pool := aks.ReadAgentPool(n)
		if fresh, err = isNew(r, "agent pool "+pool.Name, "the agent pool "+pool.Name, n, pool, deepEqual); fresh {
			r.pools = append(r.pools, pool)
		}
	case Subnet:
		fresh, err = r.subnet(n)
	case ResourceGroup, Subscription:
		id := aks.ID(n.Get("id").Str())
		if fresh, err = isNew(r, id.Key(), "the "+string(kind)+" "+id.Name(), n, n.Get("tags").StrMap(), deepEqual); fresh {
			s.Scopes[id.Key()] = n
		}
	case PolicyDefinition, PolicyAssignment, PolicyExemption:
		fresh, err = r.policy(kind, n)
	case AliasListing:
		fresh = true
		s.Policy.ReadAliases(n)
	case Feature:
		fresh, s.Features[strings.ToLower(aks.ID(n.Get("name").Str()).Name())] = true, n.Prop("state").Str()
	case azVersion:
		s.AzVersion = n.Get("azure-cli").Str()
	case snapshotRecord:
		err = r.snapshot(n)
	}
	if fresh && err == nil {
		r.set.Resources = append(r.set.Resources, Resource{kind, n})
	}
	return err
}

func (r *reader) cluster(n *doc.Node) (bool, error) {
	cluster := aks.ReadCluster(n)
	fresh, err := isNew(r, "cluster", "the cluster", n, cluster, deepEqual)
	if fresh {
		r.set.Cluster = aks.ReadCluster(n) // its own copy, to which listed pools are added
		r.set.ClusterSource = manifest.Object{File: r.file.Name, Rendered: true,
			Node: n.With(doc.Text("Cluster"), "kind").With(doc.Text(cluster.Name), "metadata", "name")}
	}
	return fresh, err
}

func (r *reader) subnet(n *doc.Node) (bool, error) {
	subnet, err := aks.ReadSubnet(n)
	if err != nil {
		return false, positioned(err, r.file.Name, n.LineOf(""))
	}
	fresh, err := isNew(r, subnet.ID.Key(), "the subnet "+subnet.ID.Name(), n, subnet, deepEqual)
	if fresh {
		r.set.Subnets = append(r.set.Subnets, subnet)
	}
	return fresh, err
}

func (r *reader) policy(kind ResourceKind, n *doc.Node) (bool, error) {
	library := &r.set.Policy
	var identity *policy.Identity
	var version string
	var keep func()
	switch kind {
	case PolicyDefinition:
		d, err := policy.ReadDefinition(n)
		if err != nil {
			return false, positioned(err, r.file.Name, 0)
		}
		identity, version, keep = &d.Identity, d.Version, func() { library.Definitions = append(library.Definitions, d) }
	case PolicyExemption:
		x, err := policy.ReadExemption(n)
		if err != nil {
			return false, positioned(err, r.file.Name, 0)
		}
		identity, keep = &x.Identity, func() { library.Exemptions = append(library.Exemptions, x) }
	default:
		a := policy.ReadAssignment(n)
		identity, version, keep = &a.Identity, a.Scope, func() { library.Assignments = append(library.Assignments, a) }
	}
	identity.File, identity.Name = r.file.Name, cmp.Or(identity.Name, identity.DisplayName, r.file.Name)
	key := strings.ToLower(string(kind) + cmp.Or(identity.ID, identity.Name) + "@" + version)
	fresh, err := isNew(r, key, "the "+string(kind)+" "+identity.Name, n, n, samePolicy)
	if fresh {
		keep()
	}
	return fresh, err
}

// samePolicy compares what decides a policy object's effect, which the REST API and az print alike.
func samePolicy(a, b *doc.Node) bool {
	for _, key := range []string{"policyRule", "policyDefinitions", "parameters", "policyDefinitionId", "enforcementMode",
		"notScopes", "overrides", "resourceSelectors", "policyAssignmentId", "policyDefinitionReferenceIds"} {
		x, y := a.Prop(key), b.Prop(key)
		if empty := func(n *doc.Node) bool { return len(n.Elements())+len(n.Members())+len(n.Str()) == 0 }; !doc.Equal(x, y) && (!empty(x) || !empty(y)) {
			return false
		}
	}
	return true
}
