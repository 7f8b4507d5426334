package karpenter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/migrate"
)

// prepareInterval is how often it is made sure that what launches need is still there.
const prepareInterval = 10 * time.Minute

// Why the cluster is not ready for launches.
const (
	reasonUnsupported = "ClusterUnsupported"
	reasonUnreadable  = "AzureUnreadable"
	reasonNoPool      = "NoMachinesPool"
	reasonOtherOwner  = "AnotherProvider"
)

func unsupported(cluster *aks.Cluster) error {
	if reasons := migrate.Unsupported(cluster); len(reasons) > 0 {
		return errors.New(strings.Join(reasons, " ") + " See: nodefit migrate plan --target nodefit")
	}
	return nil
}

// preparer makes what launches need, and says whether the cluster is ready for them. Waiting is no fault.
type preparer struct {
	*parts
	preparedAt time.Time
}

func (p *preparer) run(ctx context.Context) error {
	faults := p.Azure.Faults()
	known := p.Azure.Reading().Unit
	if known != nil || faults != nil {
		p.health.report(conditionFresh, "RefreshFailed", faults)
	}
	if known != nil {
		if err := unsupported(known.Cluster); err != nil {
			return p.notReady(reasonUnsupported, err)
		}
	}
	if p.offerings.site() == nil {
		if faults == nil {
			return nil
		}
		err := fmt.Errorf("nothing is launched until the cluster and its region's sizes have been read: %w", faults)
		return p.notReady(reasonUnreadable, err)
	}
	return p.prepare(ctx)
}

func (p *preparer) prepare(ctx context.Context) error {
	everPrepared := !p.preparedAt.IsZero()
	var err error
	if !everPrepared || p.Clock.Since(p.preparedAt) >= prepareInterval {
		err = p.Launcher.Prepare(ctx)
		switch {
		case errors.Is(err, launcher.ErrPending):
			return nil
		case err != nil && !everPrepared:
			return p.notReady(p.unpreparedReason(), err)
		}
		p.preparedAt = p.Clock.Now() // if it has failed, what was made stands
	}
	p.health.report(v1beta1.ConditionClusterReady, "", nil)
	return err
}

func (p *preparer) notReady(reason string, err error) error {
	p.health.report(v1beta1.ConditionClusterReady, reason, err)
	return err
}

// unpreparedReason says what the launcher lacks: one that scales pools needs only to read them.
func (p *preparer) unpreparedReason() string {
	if p.Gates.UsesPools {
		return reasonUnreadable
	}
	return reasonNoPool
}
