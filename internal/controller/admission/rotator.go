package admission

import (
	"context"
	"net/http"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// addRotator keeps a CA and a certificate in the Secret, and the CA in the webhook configuration. Every replica does so,
// and the API server lets one of two writes through.
func addRotator(mgr manager.Manager, service types.NamespacedName, folder certificateFolder) error {
	return rotator.AddRotator(confined{Manager: mgr, name: service.Name}, &rotator.CertRotator{
		SecretKey:      service,
		CertDir:        string(folder),
		CAName:         "nodefit-ca",
		CAOrganization: "nodefit",
		DNSName:        service.Name + "." + service.Namespace + ".svc",
		Webhooks:       []rotator.WebhookInfo{{Name: service.Name, Type: rotator.Validating}},
		FieldOwner:     "nodefit",
		IsReady:        make(chan struct{}),
	})
}

// confined is the manager as the rotator gets it. Left alone, the rotator watches every Secret of the namespace, which is
// often kube-system, and its errors end the process, which may be the one that launches nodes.
type confined struct {
	manager.Manager
	// name is that of the only objects that the rotator sees.
	name string
}

// GetConfig is what the rotator makes its cache from.
func (c confined) GetConfig() *rest.Config {
	config := rest.CopyConfig(c.Manager.GetConfig())
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return onlyNamed{name: c.name, next: next} })
	return config
}

// Add takes a part of the rotator.
func (c confined) Add(part manager.Runnable) error { return c.Manager.Add(dispensable{part}) }

// onlyNamed narrows lists and watches to one name, which a role with resourceNames allows.
type onlyNamed struct {
	name string
	next http.RoundTripper
}

func (o onlyNamed) RoundTrip(request *http.Request) (*http.Response, error) {
	narrowed := request.Clone(request.Context())
	query := narrowed.URL.Query()
	query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", o.name).String())
	narrowed.URL.RawQuery = query.Encode()
	return o.next.RoundTrip(narrowed)
}

// dispensable runs in every replica, and its failure ends nothing else.
type dispensable struct{ part manager.Runnable }

func (dispensable) NeedLeaderElection() bool { return false }

func (d dispensable) Start(ctx context.Context) error {
	if err := d.part.Start(ctx); err != nil && ctx.Err() == nil {
		ctrllog.FromContext(ctx).
			Error(err, "failed keeping the webhook's certificate; see to its Secret and role, and restart")
	}
	return nil
}
