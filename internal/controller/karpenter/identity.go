package karpenter

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
)

// The tags by which the provider knows how a machine was made.
const (
	tagClassHash = "nodefit-class-hash"
	// tagHashVersion says how the class hash was made. A machine without it has version 1.
	tagHashVersion = "nodefit-class-hash-version"
	tagTagsHash    = "nodefit-tags-hash"
)

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:8] }

// identity is the cluster that the provider serves.
type identity struct {
	name string
	uid  types.UID
}

// ownership is what a machine's tags say of whose it is.
type ownership int

const (
	// ours is a machine with this cluster's UID.
	ours ownership = iota
	// unproved has no UID. It is ours only if a NodeClaim or a Node here names it.
	unproved
	// theirs is another cluster's, and is never changed.
	theirs
)

func (i identity) of(m *launcher.Machine) ownership {
	switch uid := m.Tags[launcher.TagClusterUID]; {
	case uid == string(i.uid):
		return ours
	case uid == "" && strings.EqualFold(m.Tags[fit.TagCluster], i.name):
		return unproved
	}
	return theirs
}
