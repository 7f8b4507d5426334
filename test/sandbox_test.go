package test

import (
	"fmt"
	"testing"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// azure is a sandbox that a test talks to.
type azure struct {
	*sandbox.Server
	endpoint  string
	timeScale aks.TimeScale
}

// newAzure serves a sandbox on loopback until the test ends.
func newAzure(tb testing.TB, options sandbox.Options, seed ...input.File) *azure {
	resources := fixture.Must(input.Azure(seed...))(tb)
	server := sandbox.New(resources, options)
	endpoint, stop, err := server.Listen(0)
	fixture.NoError(tb, err)
	tb.Cleanup(stop)
	return &azure{Server: server, endpoint: endpoint, timeScale: options.Time}
}

// env points the binary at the sandbox.
func (a *azure) env() []string {
	return []string{
		"NODEFIT_ARM_ENDPOINT=" + a.endpoint,
		"AZURE_SUBSCRIPTION_ID=" + a.Subscription,
		fmt.Sprintf("NODEFIT_TIME_SCALE=%v", a.timeScale),
	}
}

// client makes a new client, which knows nothing of the requests that others have made.
func (a *azure) client(tb testing.TB) *arm.Client {
	config := arm.Config{Endpoint: a.endpoint, Subscription: a.Subscription, TimeScale: a.timeScale}
	return fixture.Must(arm.New(tb.Context(), config))(tb)
}

func (a *azure) clusterID() aks.ID { return aks.ClusterID(a.Subscription, "platform", "demo") }

func (a *azure) timesThrottled() int { return a.Stats().Throttled }
