// Package admission is the webhook that shows check's findings to whoever applies a NodePool or node class, and can
// refuse a change that brings in an error. Whatever it cannot judge it lets through, and says so.
package admission

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/fit"
)

// Mode says what the webhook does about an error.
type Mode string

// The modes.
const (
	Off  Mode = "off"
	Warn Mode = "warn"
	Deny Mode = "deny"
)

// IsOn reports whether the webhook is served.
func (m Mode) IsOn() bool { return m == Warn || m == Deny }

// webhookPath is the one that the chart's webhook configuration names.
const webhookPath = "/check"

// Options say how the webhook answers, and how it is served.
type Options struct {
	Mode Mode
	// ExemptUsers are never refused, like AKS itself.
	ExemptUsers []string
	// KnownRules are the names that an annotation may silence.
	KnownRules []string

	Address string
	// CertificateFolder holds tls.crt and tls.key.
	CertificateFolder string
	// Service names the Service, and the Secret and the webhook configuration too. It is empty where the certificate is
	// another's to make.
	Service types.NamespacedName
}

// Register has every replica of a manager serve the webhook. It judges as the provider would launch.
func Register(mgr manager.Manager, azure *insight.Azure, provider *fit.Provider, o Options) error {
	certificate := certificateFolder(o.CertificateFolder)
	server, err := newServer(o.Address, certificate)
	if err != nil {
		return err
	}
	r := newReviewer(mgr.GetAPIReader(), newSites(azure, provider, azure.Clock), o)
	server.Register(webhookPath, &webhook.Admission{Handler: r})

	errs := []error{mgr.Add(server), mgr.AddReadyzCheck("admission", r.sites.ready)}
	for _, job := range []loop.Loop{
		{Name: "preparing admission", Interval: prepareInterval, Work: r.prepare},
		{Name: "reading quota for admission", Interval: insight.UsageInterval, Work: azure.RefreshUsage},
		{Name: "reading the webhook's certificate", Interval: certificateInterval, Work: certificate.measure},
	} {
		job.Clock = azure.Clock
		job.OnStandby = true
		errs = append(errs, mgr.Add(job))
	}
	if o.Service.Name != "" {
		errs = append(errs, addRotator(mgr, o.Service, certificate))
	}
	return errors.Join(errs...)
}

func newServer(address string, certificate certificateFolder) (webhook.Server, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("the webhook's address: %w", err)
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("the webhook's address %q needs a port from 1 to 65535", address)
	}
	useFolder := func(config *tls.Config) { config.GetCertificate = certificate.forHandshake }
	return webhook.NewServer(webhook.Options{Host: host, Port: int(port), TLSOpts: []func(*tls.Config){useFolder}}), nil
}
