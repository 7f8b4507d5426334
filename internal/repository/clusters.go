package repository

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/unit"
)

// exportedCluster is a cluster among the inputs, and the folder that holds it.
type exportedCluster struct {
	*estate.Cluster
	folder *dataFolder
}

// exportedClusters finds every cluster among the inputs, each once.
func (r *Repository) exportedClusters() []exportedCluster {
	var clusters []exportedCluster
	seen := map[string]bool{}
	for _, folder := range byFolder(r.found.Contents) {
		exports := filter(
			folder.exports,
			func(x *azjson.Export) bool { return x.Has(azjson.ClusterResource, azjson.AgentPool) },
		)
		assembly, err := azjson.Assemble(exports...)
		if err != nil {
			continue // whatever reads the folder's data reports that
		}
		for _, cluster := range assembly.Estate.Clusters {
			key := cmp.Or(cluster.ID.Key(), cluster.Name)
			if !seen[key] {
				seen[key] = true
				clusters = append(clusters, exportedCluster{Cluster: cluster, folder: folder})
			}
		}
	}
	return clusters
}

// Clusters lists every cluster among the inputs, whether or not a unit goes to it.
func (r *Repository) Clusters() []*estate.Cluster {
	var clusters []*estate.Cluster
	for _, cluster := range r.clusters {
		clusters = append(clusters, cluster.Cluster)
	}
	return clusters
}

// UnitsOfClusters makes a unit of each cluster among the inputs, with the data and the nodes that lie in its folder.
// It has no NodePool: those are in the units that Units makes.
func (r *Repository) UnitsOfClusters() ([]*unit.Unit, error) {
	var units []*unit.Unit
	for _, cluster := range r.clusters {
		known, err := r.estateOf(site{folders: []*dataFolder{cluster.folder}}, nil)
		if err != nil {
			return nil, err
		}
		var nodes []manifest.Object
		for _, file := range r.found.Contents {
			if folderOf(file) == cluster.folder.path {
				nodes = append(nodes, filter(file.Objects, unit.IsNodeOrClaim)...)
			}
		}
		u, err := unit.New(cluster.Name, nodes, known)
		if err != nil {
			return nil, err
		}
		u.SetCluster(cluster.Cluster)
		units = append(units, u)
	}
	return units, nil
}

// withoutOtherRegions leaves out the snapshots of regions where a cluster is among the inputs. They are for where, and
// would otherwise pass for the data of other clusters.
func (r *Repository) withoutOtherRegions(folders []*dataFolder) []*dataFolder {
	hasClusterSnapshot := slices.ContainsFunc(folders, func(f *dataFolder) bool {
		return f.isSnapshot() && f.has(dataKind{azjson.ClusterResource})
	})
	return without(folders, func(f *dataFolder) bool {
		if !f.isSnapshot() || f.has(dataKind{azjson.ClusterResource}) || f.location.Region == "" {
			return false
		}
		isHere := func(cluster exportedCluster) bool {
			return estate.LocationOf(cluster.Cluster.Cluster).MayBe(f.location)
		}
		return hasClusterSnapshot || len(r.clusters) > 0 && !slices.ContainsFunc(r.clusters, isHere)
	})
}
