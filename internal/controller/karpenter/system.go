// Package karpenter is Karpenter's CloudProvider for AKS. It asks the gates before it asks Azure, and destroys nothing for
// lack of information. Small jobs, each in a file of its own, keep its picture of the machines true.
package karpenter

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// Surroundings is what is known of Azure around the cluster.
type Surroundings interface {
	Reading() insight.Reading
	ReadUsage(ctx context.Context) (quota.Ledger, error)
	// Expire has policy and subnets read again soon.
	Expire()
	// Faults says what could not be read the last time.
	Faults() error
}

// Settings say how the provider chooses what to launch.
type Settings struct {
	Gates *fit.Provider
	// Retries is how many other offerings a NodeClaim goes on to when Azure refuses at once.
	Retries int
}

// DefaultSettings are nodefit's own.
func DefaultSettings() *Settings { return &Settings{Gates: fit.Nodefit, Retries: 4} }

// Config is all that the provider stands on.
type Config struct {
	Settings
	Clock    clock.Clock
	Azure    Surroundings
	Launcher launcher.Launcher
	// Pools is the launcher of scale sets, whether it is in use or only looks after what it has made. It may be nil.
	Pools launcher.Pools
	// API reads from a cache, which may lag. Uncached is asked before anything is done about an absence.
	API      client.Client
	Uncached client.Reader
	Events   record.EventRecorder
	// Overlays holds what Karpenter has made of the NodeOverlays. It may be nil.
	Overlays *nodeoverlay.InstanceTypeStore
	// ClusterName is the cluster's in Azure, and ClusterUID that of its namespace kube-system.
	ClusterName string
	ClusterUID  types.UID
}

// System is the provider and the jobs that serve it.
type System struct {
	Provider  *Provider
	Allocator *allocator.Allocator
	Jobs      []loop.Loop
}

// parts is what the provider and its jobs share. Each part has its own lock.
type parts struct {
	Config
	identity  identity
	story     story
	health    *health
	allocator *allocator.Allocator
	offerings *offerings
	inventory *inventory
	images    *images

	firstReadDeadline func() time.Time
}

// poolsInterval is short, for pods can land on a Node until it is bound. Most rounds make no call.
const poolsInterval = 2 * time.Second

// NewSystem puts the provider together. Nothing runs until its jobs are started.
func NewSystem(config Config) *System {
	p := &parts{
		Config:    config,
		identity:  identity{name: config.ClusterName, uid: config.ClusterUID},
		story:     story{events: config.Events},
		health:    newHealth(),
		allocator: allocator.New(config.Clock),
		images:    &images{launcher: config.Launcher},

		firstReadDeadline: newFirstReadDeadline(config.Clock),
	}
	p.offerings = newOfferings(config, p.allocator)
	p.inventory = newInventory(config.Clock, p.allocator, p.offerings.needOf)
	job := func(name string, interval time.Duration, work func(context.Context) error) loop.Loop {
		return loop.Loop{Name: name, Interval: interval, Clock: config.Clock, Work: work}
	}
	deleteMachines := p.health.watching(conditionDeleted, "DeleteFailed", (&deleter{parts: p}).run)
	tagMachines := p.health.watching(conditionTagged, "TagFailed", newTagger(p).run)
	readImages := p.health.watching(conditionImages, "ListFailed", p.images.refresh)
	system := &System{
		Provider:  &Provider{parts: p, creator: &creator{parts: p}},
		Allocator: p.allocator,
		Jobs: []loop.Loop{
			job("listing machines", watchInterval, watcher{p}.run),
			job("reading quota", insight.UsageInterval, accountant{p}.run),
			job("preparing for launches", 5*time.Second, (&preparer{parts: p}).run),
			job("deleting machines", 5*time.Second, deleteMachines),
			job("replacing failed machines", 5*time.Second, failures{p}.run),
			job("removing orphans", 15*time.Second, newOrphans(p).run),
			job("detaching Nodes", 5*time.Second, detacher{p}.run),
			job("tagging machines", watchInterval, tagMachines),
			job("reading node images", 10*time.Minute, readImages),
		},
	}
	if config.Pools != nil {
		scale := func(ctx context.Context) error { return config.Pools.Scale(ctx, p.requestOf) }
		system.Jobs = append(system.Jobs,
			job("binding Nodes", poolsInterval, p.health.watching(conditionBound, "BindFailed", config.Pools.Bind)),
			job("scaling agent pools", poolsInterval, p.health.watching(conditionScaled, "ScaleFailed", scale)),
		)
	}
	return system
}
