package fit

import (
	"sync"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
)

// policyCache lets the pools of a site share what has been worked out of its policy. It changes no verdict, only how
// soon one is reached.
type policyCache struct {
	mu        sync.Mutex
	evaluator *evaluator
}

// answersFor gives policy's answer to each offering of a verdict's pool.
func (c *policyCache) answersFor(v *Verdict) *poolAnswers {
	c.mu.Lock()
	defer c.mu.Unlock()
	poolKey := c.admit(v)
	return c.evaluator.answersFor(v, poolKey)
}

// hitsOn gives one offering's own results, where its answer holds those of the first offering that is like it.
func (c *policyCache) hitsOn(v *Verdict, o *Offering) []hit {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := c.admit(v) | v.sizeKey(o.Size) | slotKey(o)
	return c.evaluator.appendHits(nil, v, o, key)
}

// admit gives a pool its key. If the evaluator has run out of keys, a new one takes its place.
func (c *policyCache) admit(v *Verdict) policy.Key {
	key, fits := c.evaluator.poolKey(v)
	if !fits {
		c.evaluator = newEvaluator(v.Site, c.evaluator.oracle)
		key, _ = c.evaluator.poolKey(v) // the first pool always fits
	}
	return key
}

// evaluator puts the requests of launches to policy, and remembers the results. It is for one goroutine at a time.
type evaluator struct {
	// batches holds the rules for each of the requests.
	requests []*Request
	batches  []*policy.Batch
	oracle   Oracle

	classes   numbering
	tags      numbering
	poolNames numbering

	// answered holds the answers for each kind of pool that policy can tell from another.
	answered map[policy.Key]*poolAnswers
	bodies   map[bodyKey]*doc.Node
	// settled holds what has become of the results that the oracle was asked about.
	settled map[*policy.Result]*policy.Result
}

// bodyKey tells the bodies of requests apart. It leaves out the size, which is cheap to change in a body.
type bodyKey struct {
	request *Request
	facets  policy.Key
}

func newEvaluator(site *Site, oracle Oracle) *evaluator {
	e := &evaluator{
		requests:  site.Provider.requests(),
		oracle:    oracle,
		classes:   numbering{},
		tags:      numbering{},
		poolNames: numbering{},
		answered:  map[policy.Key]*poolAnswers{},
		bodies:    map[bodyKey]*doc.Node{},
		settled:   map[*policy.Result]*policy.Result{},
	}
	for _, request := range e.requests {
		e.batches = append(e.batches, site.batchFor(request, oracle != nil))
	}
	return e
}

// batchFor binds the rules of a request's resource group to it.
func (site *Site) batchFor(request *Request, exhaustive bool) *policy.Batch {
	paths := request.paths
	if paths == nil {
		paths = facets
	}
	if request.inClusterGroup { // an agent pool has neither a location nor tags at its top, so it is not indexed
		return site.clusterGroupPolicy.Batch(policy.Target{Type: request.Type, Exhaustive: exhaustive}, paths)
	}
	target := policy.Target{Type: request.Type, Location: site.Region, Indexed: true, Exhaustive: exhaustive}
	return site.Policy.Batch(target, paths)
}

// reads gives the facets by which the rules can tell offerings apart, and those by which they can tell pools apart.
func (e *evaluator) reads() (ofOfferings, ofPools policy.Key) {
	ofOfferings = diskBits // the kind of disk decides whether there is a request for one
	ofPools = classBits    // the class decides the kind of disk
	for i, request := range e.requests {
		ofOfferings |= e.batches[i].Reads() & request.facets
		ofPools |= e.batches[i].Reads()
	}
	return ofOfferings, ofPools
}

// sharesAnswers reports whether one answer can serve for another offering or pool. With an oracle it cannot, because
// the oracle is asked only about what the pool may pick.
func (e *evaluator) sharesAnswers() bool { return e.oracle == nil }

func (e *evaluator) answersFor(v *Verdict, poolKey policy.Key) *poolAnswers {
	offeringReads, poolReads := e.reads()
	kind := poolKey & poolReads
	if e.answered[kind] == nil || !e.sharesAnswers() {
		e.answered[kind] = e.answerEveryOffering(v, poolKey, offeringReads)
	}
	return e.answered[kind]
}

func (e *evaluator) answerEveryOffering(v *Verdict, poolKey, reads policy.Key) *poolAnswers {
	sharedWithinSize := e.sharesAnswers() && reads&(zoneBits|spotBit) == 0
	sharedAmongSizes := e.sharesAnswers() && reads&sizeBits == 0

	answers := &poolAnswers{byOffering: make([]*answer, v.Site.offeringCount)}
	shared := map[policy.Key]*answer{}
	var hits []hit // one buffer for all offerings
	answerOne := func(o *Offering, key policy.Key) *answer {
		if known := shared[key&reads]; known != nil {
			return known
		}
		hits = e.appendHits(hits[:0], v, o, key)
		found := answers.intern(hits)
		if sharedAmongSizes {
			shared[key&reads] = found
		}
		return found
	}

	for _, s := range v.Site.Sizes {
		sizeKey := v.sizeKey(s)
		var current *answer
		for _, o := range s.Offerings {
			if current == nil || !sharedWithinSize {
				current = answerOne(o, poolKey|sizeKey|slotKey(o))
			}
			answers.byOffering[o.index] = current
		}
	}
	return answers
}

// appendHits evaluates every request that the launch of an offering sends.
func (e *evaluator) appendHits(hits []hit, v *Verdict, o *Offering, key policy.Key) []hit {
	ephemeral := key&diskBits != 0
	for i, request := range e.requests {
		if request.Type == TypeDisk && ephemeral {
			continue
		}
		body := func() *doc.Node { return e.body(request, v, o, key) }
		requestKey := key & (request.facets | classBits | tagBits | poolBits)
		e.batches[i].Evaluate(requestKey, body, func(result *policy.Result) {
			if result.Outcome == policy.Unknown && e.oracle != nil && v.MayPick(o) && !request.inClusterGroup {
				result = e.askOracle(result, body)
			}
			if result.Outcome == policy.Denied && request.doubt != "" {
				result = withOutcome(result, policy.Unknown, request.doubt)
			}
			if result.Outcome != policy.Allowed {
				hits = append(hits, hit{request: request, Result: result})
			}
		})
	}
	return hits
}

// body builds a request for an offering, or takes one that differs at most in its size.
func (e *evaluator) body(request *Request, v *Verdict, o *Offering, key policy.Key) *doc.Node {
	if request.paths != nil {
		return request.Build(v.Node(o))
	}
	anySize := bodyKey{request: request, facets: key &^ sizeBits}
	body := e.bodies[anySize]
	if body == nil {
		body = request.Build(v.Node(o))
		e.bodies[anySize] = body
		return body
	}
	if request.Type == TypeVM {
		return body.With(doc.Text(o.Size.Name), "properties", "hardwareProfile", "vmSize")
	}
	return body
}

// askOracle puts an unknown result to the oracle, once.
func (e *evaluator) askOracle(unknown *policy.Result, body func() *doc.Node) *policy.Result {
	if settled := e.settled[unknown]; settled != nil {
		return settled
	}
	settled := unknown
	outcome, reason := e.oracle(body(), unknown)
	if outcome != policy.Unknown {
		settled = withOutcome(unknown, outcome, reason)
	} else if reason != "" {
		settled = withOutcome(unknown, outcome, unknown.Reason+"; "+reason)
	}
	e.settled[unknown] = settled
	return settled
}

// withOutcome copies a result, for other verdicts may hold the first.
func withOutcome(r *policy.Result, outcome policy.Outcome, reason string) *policy.Result {
	changed := *r
	changed.Outcome = outcome
	changed.Reason = reason
	return &changed
}
