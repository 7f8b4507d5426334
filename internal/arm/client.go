// Package arm is the only package that speaks HTTP to Azure.
package arm

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	azruntime "github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/nodefit/nodefit/internal/aks"
)

const (
	maxRetries      = 6
	firstRetryDelay = 500 * time.Millisecond
	maxRetryDelay   = 5 * time.Minute
	// loopbackRetryDelay is short, because a port that nobody listens on should not take a minute to say so.
	loopbackRetryDelay = 50 * time.Millisecond
)

// Config says which Resource Manager to reach.
type Config struct {
	// Endpoint is empty for Azure's public cloud.
	Endpoint     string
	Subscription string
	// TimeScale is honoured only on loopback.
	TimeScale aks.TimeScale
	// Transport, if it is set, carries the requests in place of the network.
	Transport http.RoundTripper
}

// Client calls one Resource Manager, and keeps under its throttles.
type Client struct {
	Subscription string
	Time         aks.TimeScale

	// resourceManager is the only service that gets a token.
	resourceManager service
	// prices has no address where the cloud has no price list.
	prices service
}

// New makes a client. On loopback it sends a placeholder token, and touches neither the credential chain nor any other host.
func New(ctx context.Context, config Config) (*Client, error) {
	endpoint, err := parseEndpoint(config.Endpoint)
	if err != nil {
		return nil, err
	}
	c := &Client{Subscription: config.Subscription}
	if isLoopback(endpoint) {
		c.Time = config.TimeScale
		c.connect(loopbackEnvironment(endpoint), placeholderCredential{}, config.Transport)
		return c, c.chooseSubscription(ctx)
	}
	azure := azureEnvironment(endpoint)
	options := &azidentity.DefaultAzureCredentialOptions{ClientOptions: azcore.ClientOptions{Cloud: azure.cloud}}
	credential, err := azidentity.NewDefaultAzureCredential(options)
	if err != nil {
		return nil, err
	}
	c.Subscription = cmp.Or(c.Subscription, azDefaultSubscription())
	c.connect(azure, credential, config.Transport)
	return c, c.chooseSubscription(ctx)
}

// connect builds the pipelines, which share their connections and their throttle.
func (c *Client) connect(env environment, credential azcore.TokenCredential, transport http.RoundTripper) {
	loopback := isLoopback(env.endpoint)
	options := &azpolicy.ClientOptions{Transport: newHTTPClient(transport), Retry: retryOptions(c.Time, loopback)}
	pipeline := func(policies ...azpolicy.Policy) azruntime.Pipeline {
		return azruntime.NewPipeline("nodefit", "v0", azruntime.PipelineOptions{PerRetry: policies}, options)
	}
	scopes := []string{env.audience + "/.default"}
	bearerOptions := &azpolicy.BearerTokenOptions{InsecureAllowCredentialWithHTTP: loopback}
	bearer := azruntime.NewBearerTokenPolicy(credential, scopes, bearerOptions)
	throttle := newThrottle(c.Time)
	c.resourceManager = service{base: env.endpoint, pipeline: pipeline(throttle, bearer)}
	c.prices = service{base: env.prices, pipeline: pipeline(newPriceThrottle(c.Time), throttle)}
}

// newHTTPClient follows no redirect, which could take a token elsewhere. The transport may be nil.
func newHTTPClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 100,
			IdleConnTimeout:     time.Minute,
		}
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func retryOptions(scale aks.TimeScale, loopback bool) azpolicy.RetryOptions {
	options := azpolicy.RetryOptions{
		MaxRetries:    maxRetries,
		RetryDelay:    scale.Real(firstRetryDelay),
		MaxRetryDelay: scale.Real(maxRetryDelay),
	}
	if loopback && scale.Speed() == 1 {
		options.RetryDelay = loopbackRetryDelay
	}
	return options
}

type placeholderCredential struct{}

func (placeholderCredential) GetToken(context.Context, azpolicy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "placeholder", ExpiresOn: time.Now().Add(time.Hour)}, nil
}
