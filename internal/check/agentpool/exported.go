package agentpool

import (
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
)

// exportedPoolKind starts the title of a pool that only an export has.
const exportedPoolKind = "AgentPool/"

// exportedPool is the spec of a pool that is to stay as Azure has it.
func exportedPool(cluster *estate.Cluster, name string) aks.PoolSpec {
	source := sourceOf(cluster, name)
	at := func(setting string) finding.Place {
		if source.Node.Get("properties", setting) != nil {
			setting = "properties." + setting
		}
		place := source.At(setting)
		place.Object = exportedPoolKind + cluster.Name + "/" + name
		return place
	}
	spec := aks.PoolSpec{Spec: aks.Spec{
		Tool:   aks.Azure,
		ID:     cluster.ID.Child("agentPools", name),
		Action: aks.Keep,
		Body:   source.Node,
		Place:  at("name"),
	}}
	for _, setting := range []string{"count", "maxCount", "vmSize"} {
		spec.SetField(setting, aks.Field{Place: at(setting)})
	}
	return spec
}

// sourceOf finds where a pool is written: in a listing of pools, or else in its cluster.
func sourceOf(cluster *estate.Cluster, name string) manifest.Object {
	isIt := func(pool *doc.Node) bool { return strings.EqualFold(pool.Get("name").Str(), name) }
	for _, source := range cluster.PoolSources {
		if isIt(source.Node) {
			return source
		}
	}
	profiles := "agentPoolProfiles"
	if cluster.Source.Node.Get(profiles) == nil {
		profiles = "properties." + profiles
	}
	for i, profile := range cluster.Source.Node.At(profiles).Elements() {
		if isIt(profile) {
			return cluster.Source.Part(fmt.Sprintf("%s[%d]", profiles, i))
		}
	}
	return cluster.Source
}
