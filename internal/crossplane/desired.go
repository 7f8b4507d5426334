// Package crossplane reads Crossplane's manifests and Compositions as the resource groups, clusters and agent pools
// that they ask Azure for.
package crossplane

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
)

// The kinds that nodefit makes.
const (
	PoolKind    = "KubernetesClusterNodePool"
	ClusterKind = "KubernetesCluster"
	groupKind   = "ResourceGroup"
)

// Crossplane's annotations.
const (
	ExternalName = "crossplane.io/external-name"
	Paused       = "crossplane.io/paused"
)

// Managed is a managed resource with its references resolved.
type Managed struct {
	manifest.Object
	ID aks.ID
	// Body is Azure's resource as forProvider has it. Initial holds what initProvider adds when it is created.
	Body, Initial *doc.Node
	// Path is where its fields stand in the manifest.
	Path string
}

// May reports whether the manifest lets nodefit "Create", "Update" or "Delete" the resource.
func (m *Managed) May(action string) bool {
	policies := m.Node.Get("spec", "managementPolicies")
	if m.Annotation(Paused) == "true" {
		return false
	}
	if !policies.Present() || slices.Contains(policies.Strs(), "*") {
		return action != "Delete" || m.Node.Get("spec", "deletionPolicy").Str() != "Orphan"
	}
	return slices.Contains(policies.Strs(), action)
}

// Field is the place of one of its fields.
func (m *Managed) Field(name string) finding.Place {
	if m.Node.At(m.Path).Is(doc.Array) {
		return m.At(m.Path + "[0]." + name)
	}
	return m.At(m.Path + "." + name)
}

// Whole is the resource as it is created.
func (m *Managed) Whole() *doc.Node { return doc.Merge(m.Initial, m.Body) }

// Pool is an agent pool.
type Pool struct {
	Managed
	// StandIn names the pool that carries the workloads while this one is replaced.
	StandIn string
	// Default is set for the pool that is made with its cluster.
	Default bool
}

// Desired is all that the manifests ask for.
type Desired struct {
	Groups, Clusters []*Managed
	Pools            []*Pool
	// Others are the Azure resources that nodefit does not make.
	Others []manifest.Object
}

func isAzure(o manifest.Object) bool {
	group := strings.Replace(o.Group(), ".m.upbound.io", ".upbound.io", 1)
	return strings.HasSuffix(group, "azure.upbound.io") && !strings.Contains(o.Kind(), "ProviderConfig") || o.Group() == OperatorGroup
}

// Relevant reports whether an object could bear on what is desired. Any kind may be a composite resource.
func Relevant(o manifest.Object) bool {
	return strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io") && !strings.HasPrefix(o.Group(), "karpenter.")
}

// Read renders the composite resources among some objects, and reads the managed resources.
func Read(objects []manifest.Object, subscription string) (*Desired, error) {
	all, err := Compose(objects)
	if err != nil {
		return nil, err
	}
	r, d := resolver{slices.DeleteFunc(all, func(o manifest.Object) bool { return !isAzure(o) }), subscription}, &Desired{}
	for _, o := range r.objects {
		switch o.Kind() {
		case groupKind:
			var group *Managed
			group, err = r.managed(o, groupFields())
			d.Groups = append(d.Groups, group)
		case ClusterKind:
			err = r.cluster(o, d)
		case PoolKind:
			var pool *Pool
			pool, err = r.pool(o)
			d.Pools = append(d.Pools, pool)
		default:
			d.Others = append(d.Others, o)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(d.Pools, func(a, b *Pool) int { return cmp.Compare(a.ID.Key(), b.ID.Key()) })
	for i, pool := range d.Pools {
		if i > 0 && d.Pools[i-1].ID.Key() == pool.ID.Key() {
			return nil, pool.At("metadata").Errorf("the agent pool %s is also declared at %s", pool.ID.Name(), d.Pools[i-1].At("metadata").Position())
		}
	}
	return d, nil
}

// ReadPool reads a pool that names its cluster and subnets by ID.
func ReadPool(o manifest.Object) (*Pool, error) { return resolver{}.pool(o) }

// azureName is the name that a resource has in Azure.
func azureName(o manifest.Object) string {
	return aks.ID(cmp.Or(o.Annotation(ExternalName), o.Name())).Name()
}

// managed translates a resource. The blocks that are left out are the caller's to read.
func (r resolver) managed(o manifest.Object, fields map[string]mapping, leaveOut ...string) (*Managed, error) {
	m := &Managed{Object: o, Path: "spec.forProvider"}
	err := o.Unfilled("metadata.name", "metadata.annotations["+ExternalName+"]", "spec")
	if err != nil {
		return nil, err
	}
	if m.ID, err = r.id(o); err != nil {
		return nil, err
	}
	for at, body := range map[string]**doc.Node{"spec.forProvider": &m.Body, "spec.initProvider": &m.Initial} {
		n := o.Node.At(at)
		for _, key := range leaveOut {
			n = n.With(nil, key)
		}
		n, unresolved := r.resolveAll(o, at, n)
		translated, unmapped := translate(o, at, n, fields)
		if *body = translated; !m.May("Create") && !m.May("Update") && unmapped != nil {
			*body, unmapped = doc.Of(doc.Members{"location": n.Get("location")}), nil // nothing of it is ever sent
		}
		if failed := cmp.Or(unresolved, unmapped); failed != nil && (err == nil || at == m.Path) {
			err = failed
		}
	}
	return m, err
}

func (r resolver) pool(o manifest.Object) (*Pool, error) {
	m, err := r.managed(o, poolFields())
	if err != nil {
		return nil, err
	}
	return &Pool{Managed: *m, StandIn: o.Node.At("spec.forProvider.temporaryNameForRotation").Str()}, nil
}

func (r resolver) cluster(o manifest.Object, d *Desired) error {
	m, err := r.managed(o, clusterFields(), "defaultNodePool")
	if err != nil {
		return err
	}
	for _, implied := range []struct {
		when, to string
		value    *doc.Node
	}{{"properties.aadProfile", "managed", doc.Boolean(true)}, {"sku", "name", doc.Text("Base")}, {"properties.networkProfile.advancedNetworking", "enabled", doc.Boolean(true)}} {
		if m.Body.At(implied.when) != nil {
			m.Body = m.Body.With(implied.value, append(doc.SplitPath(implied.when), implied.to)...)
		}
	}
	d.Clusters = append(d.Clusters, m)
	pool := &Pool{Managed: Managed{Object: o, Path: "spec.forProvider.defaultNodePool"}, Default: true}
	settings, initial := block(o.Node.At(pool.Path)), block(o.Node.At("spec.initProvider.defaultNodePool"))
	if settings == nil && initial == nil {
		return nil
	}
	both := doc.Merge(initial, settings)
	pool.ID, pool.StandIn = m.ID.Child("agentPools", both.Get("name").Str()), both.Get("temporaryNameForRotation").Str()
	fields := maps.Clone(poolFields())
	maps.Copy(fields, table("string name -\nstring type\nboolean onlyCriticalAddonsEnabled nodeTaints", map[string]func(value, block *doc.Node) *doc.Node{
		"onlyCriticalAddonsEnabled": func(only, _ *doc.Node) *doc.Node {
			return doc.Texts(slices.Repeat([]string{"CriticalAddonsOnly=true:NoSchedule"}, map[bool]int{true: 1}[only.True()])...)
		}}))
	settings, err = r.resolveAll(o, pool.Path, settings)
	body, unmapped := translate(o, pool.Path, settings, fields)
	first, other := translate(o, "spec.initProvider.defaultNodePool", initial, fields)
	pool.Body, pool.Initial, d.Pools = body.With(doc.Text("System"), "properties", "mode"), first, append(d.Pools, pool)
	return cmp.Or(err, unmapped, other)
}

// AsCluster describes a declared cluster, with all of its declared pools, as Azure would once it is made.
func (d *Desired) AsCluster(m *Managed) *aks.Cluster {
	c := aks.ReadCluster(m.Whole().With(doc.Text(string(m.ID)), "id").With(doc.Text(m.ID.Name()), "name"))
	for _, pool := range d.Pools {
		if pool.ID.Parent().Key() == m.ID.Key() {
			c.SetPool(aks.ReadAgentPool(pool.Whole().With(doc.Text(pool.ID.Name()), "name")))
		}
	}
	return c
}
