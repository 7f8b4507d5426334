package test

import (
	"bytes"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

const (
	watchAndDeny = "watchOnly.enabled=true,admission.mode=deny"

	namesThePolicy       = `"Storage baseline".*"Managed disks are not allowed"`
	namesTheRequirement  = `Add the requirement (karpenter.azure.com/sku-storage-ephemeralos-maxsize) Gt (\d+)`
	deniedByTheWebhook   = `admission webhook "check.nodefit.io" denied the request`
	acceptedWithoutError = `\A(Warning: nodefit: (NodePool/|info|remedy|Not checked).*\n|\S+ (created|configured|unchanged)\n)+accepted$`
)

// wantOutput takes patterns that all have to match.
func wantOutput(tb testing.TB, output string, patterns ...string) {
	tb.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			tb.Fatalf("nothing matches %s in:\n%s", pattern, output)
		}
	}
}

// withRemedy adds to the example's pool the requirement that some output asks for.
func withRemedy(tb testing.TB, app input.File, output string) input.File {
	asked := regexp.MustCompile(namesTheRequirement).FindStringSubmatch(output)
	const requirements = "      requirements:\n"
	added := fmt.Sprintf("        - {key: %s, operator: Gt, values: [%q]}\n", asked[1], asked[2])
	return replaced(tb, app, requirements, requirements+added)
}

func classFirst(app input.File) input.File {
	pool, class, _ := strings.Cut(string(app.Data), "---\n") // the example has both
	return fixture.Text(app.Name, "%s---\n%s", class, pool)
}

func (s *webhookStage) deleteApp() {
	s.mustKubectl("delete", "--ignore-not-found", "nodepool/app", "aksnodeclass/app")
}

// Beside NAP, kubectl shows the invisible policy and its remedy. Mode deny refuses the file until it has that remedy.
func TestKubectlApplyShowsTheInvisiblePolicy(t *testing.T) {
	t.Parallel()
	seed := append(fixture.Example(t, "invisible-policy"), fixture.Usage(map[string][2]int{"cores": {24, 1000}}))
	s := newWebhookStage(t, sandbox.Options{Time: 5}, watchAndDeny, seed...)
	s.redirectToLoopback()
	app := exampleFile(t, "invisible-policy", "app.yaml")

	warner := s.startWebhook("--admission=warn")
	s.untilJudgedBy(warner)
	warned := s.kubectlApply(app)
	wantOutput(t, warned, "Warning: nodefit: error NodePool/app .*"+namesThePolicy, namesTheRequirement, "accepted$")
	fixed := withRemedy(t, app, warned)
	s.untilTrue("a leader", func() bool { return s.leader() != "" })

	denier := s.startWebhook() // it stands by, and has to know as much
	s.untilJudgedBy(denier)
	widened := replaced(t, app, "['D']", "['D', 'E']")
	tryWidened := func() string { return s.kubectlApply(widened, "--dry-run=server") }
	s.until("quota in the standby", tryWidened, `for lack of data from Azure: subnet\.`)
	wantOutput(t, s.kubectlApply(widened), namesThePolicy, "accepted$") // the error is not new
	s.deleteApp()
	for _, order := range [][2]input.File{{app, fixed}, {classFirst(app), classFirst(fixed)}} {
		wantOutput(t, s.kubectlApply(order[0]), deniedByTheWebhook, namesThePolicy, namesTheRequirement, "refused$")
		wantOutput(t, s.kubectlApply(order[1]), acceptedWithoutError)
		s.deleteApp()
	}
	wantOutput(t, s.kubectlApply(fixed, "--server-side"), "accepted$")
	wantOutput(t, s.kubectlApply(app, "--server-side", "--dry-run=server"), deniedByTheWebhook, "refused$")
	wantOutput(t, s.kubectlApply(app, "--server-side", "--as=aksService", "--as-group=system:masters"), "accepted$")
	s.wantKarpentersWritesUnseen()
	s.deleteApp()
	overridden := replaced(t, app, "metadata:\n", "metadata:\n  annotations: {nodefit.io/admit-anyway: ticket 12}\n")
	wantOutput(t, s.kubectlApply(overridden), namesThePolicy, `admit-anyway: "ticket 12"`, "accepted$")
	s.untilMetrics(`nodefit_admission_reviews_total\{dry_run="false",outcome="denied"\} 2\n`)
	s.deleteApp()

	denier.kill()
	for _, file := range []input.File{app, fixed} {
		wantOutput(t, s.kubectlApply(file), `\A(\S+ (created|configured|unchanged)\n)+accepted$`)
	}
}

// wantKarpentersWritesUnseen needs the pool "app". Only the last of these writes is the webhook's business.
func (s *webhookStage) wantKarpentersWritesUnseen() {
	const reviews = `nodefit_admission_reviews_total\{`
	before := s.metric(reviews)
	pool := named(s.stage, &karpv1.NodePool{}, "app")
	s.annotate(pool, karpv1.NodePoolHashAnnotationKey, "1")
	s.patch(pool, `{"metadata": {"finalizers": ["karpenter.sh/termination"]}}`)
	s.patch(pool, `{"metadata": {"finalizers": null}}`)
	s.mustKubectl("patch", "nodepool/app", "--subresource=status", "--type=merge", `--patch={"status": {"nodes": 1}}`)
	if seen := s.metric(reviews) - before; seen != 0 {
		s.tb.Errorf("the webhook is asked about %d of Karpenter's writes", seen)
	}
	s.annotate(pool, "nodefit.io/ignore", "no-limits")
	if s.metric(reviews) != before+1 {
		s.tb.Error("the webhook is not asked about nodefit's own annotation")
	}
}

// nodefit's provider avoids the sizes that policy denies, so there the example is in order. A mistake is still refused.
func TestTheProviderJudgesAsItLaunches(t *testing.T) {
	t.Parallel()
	seed := cluster.WithoutNAP(fixture.Example(t, "invisible-policy"))
	s := newWebhookStage(t, sandbox.Options{Time: 5}, providerOnly+",admission.mode=deny", seed...)
	s.redirectToLoopback()
	s.untilJudgedBy(s.startWebhook())
	app := exampleFile(t, "invisible-policy", "app.yaml")
	wantOutput(
		t,
		s.kubectlApply(app),
		"info NodePool/app .*"+namesThePolicy+".*nodefit leaves those out",
		acceptedWithoutError,
	)
	s.untilCondition("app", "(?m)^Ready=True")
	wantOutput(
		t,
		s.kubectlApply(replaced(t, app, "['D']", "['d']")),
		deniedByTheWebhook,
		"value-never-matches",
		"refused$",
	)
}

// Two replicas start at once on an empty Secret. They agree on one certificate, renew it, and make another when it is lost.
func TestTwoReplicasKeepOneCertificate(t *testing.T) {
	t.Parallel()
	s := newWebhookStage(t, sandbox.Options{Time: 5}, watchAndDeny, fixture.Example(t, "invisible-policy")...)
	s.redirectToLoopback()
	replicas := []webhookReplica{s.startWebhook(), s.startWebhook()}
	app := exampleFile(t, "invisible-policy", "app.yaml")
	wantEachToRefuse := func() {
		t.Helper()
		for _, r := range replicas {
			s.untilJudgedBy(r)
			wantOutput(t, s.kubectlApply(app), deniedByTheWebhook)
			if served := s.servedBy(r); !bytes.Equal(served, s.certificate().Certificate[0]) {
				t.Error("the replica serves another certificate than the Secret's")
			}
		}
	}
	wantEachToRefuse()

	authority := s.secret().Data["ca.crt"]
	s.replaceCertificate(time.Now().Add(24 * time.Hour))
	inAMonth := time.Now().AddDate(0, 1, 0)
	s.untilTrue("a renewed certificate", func() bool { return s.certificate().Leaf.NotAfter.After(inAMonth) })
	if !bytes.Equal(s.secret().Data["ca.crt"], authority) {
		t.Error("the CA has changed, so the old certificate fails before the new one is mounted")
	}
	wantEachToRefuse()

	// As a tool does that replaces objects with the chart's.
	s.patch(s.secret(), `{"data": null}`)
	s.patchConfiguration(`[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
	wantEachToRefuse()

	// Neither waits for the other, whichever leads.
	fixture.NoError(t, replicas[0].cmd.Process.Signal(syscall.SIGTERM))
	fixture.NoError(t, replicas[0].cmd.Wait())
	replicas = slices.Delete(replicas, 0, 1)
	s.patchConfiguration(`[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
	wantEachToRefuse()
}

func (s *webhookStage) certificate() tls.Certificate {
	data := s.secret().Data
	return fixture.Must(tls.X509KeyPair(data["tls.crt"], data["tls.key"]))(s.tb)
}

// servedBy is the certificate that a replica shows to a new client, which trusts only the Secret's CA.
func (s *webhookStage) servedBy(r webhookReplica) []byte {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.secret().Data["ca.crt"])
	config := &tls.Config{RootCAs: roots, ServerName: admissionHost}
	connection := fixture.Must(tls.Dial("tcp", "127.0.0.1:"+r.port, config))(s.tb)
	served := connection.ConnectionState().PeerCertificates[0]
	fixture.NoError(s.tb, connection.Close())
	return served.Raw
}

const admissionHost = admissionName + ".kube-system.svc"

// replaceCertificate has the Secret's CA sign one that ends at some time.
func (s *webhookStage) replaceCertificate(end time.Time) {
	secret := s.secret()
	authority := fixture.Must(tls.X509KeyPair(secret.Data["ca.crt"], secret.Data["ca.key"]))(s.tb)
	signer := &rotator.KeyPairArtifacts{Cert: authority.Leaf, Key: authority.PrivateKey.(*rsa.PrivateKey)}
	maker := rotator.CertRotator{DNSName: admissionHost, ExtKeyUsages: &[]x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	certificate, key, err := maker.CreateCertPEM(signer, time.Now().Add(-time.Hour), end)
	fixture.NoError(s.tb, err)
	secret.Data["tls.crt"] = certificate
	secret.Data["tls.key"] = key
	fixture.NoError(s.tb, s.Update(s.tb.Context(), secret))
}

// Without its Secret the webhook has no certificate. The rest of the controller goes on, and says so in a metric.
func TestTroubleWithTheCertificateStopsNothingElse(t *testing.T) {
	t.Parallel()
	s := newWebhookStage(t, sandbox.Options{Time: 30}, watchAndDeny, fixture.Example(t, "invisible-policy")...)
	s.redirectToLoopback()
	s.delete(s.secret())
	r := s.startWebhook()
	s.route(r)
	s.until("the log", s.log, "failed keeping the webhook's certificate")
	s.untilMetrics(`nodefit_admission_certificate_expiry_timestamp_seconds 0\n`)
	wantOutput(t, s.kubectlApply(exampleFile(t, "invisible-policy", "app.yaml")), "accepted$")
	s.untilEvent("NodePool PolicyDeniesLaunch")
}
