package nodepool

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// reader follows a remedy as a user would: from the finding's words alone, with no help from the code that wrote them.
type reader struct {
	*scenario
	finding finding.Finding
}

// instruction is a clause that names an edit. Its function gets the pattern's groups.
type instruction struct {
	pattern string
	follow  func(r reader, groups []string)
}

var instructions = []instruction{
	{pattern: `add the requirement (\S+) (In|NotIn) \[(.*)\]`, follow: reader.addRequirement},
	{pattern: `add the requirement (\S+) (Gt|Lt) (\d+)`, follow: reader.addRequirement},
	{pattern: `add (".*) to the values of (\S+)`, follow: reader.addValues},
	{pattern: `remove (".*) from the values of (\S+)`, follow: reader.removeValues},
	{pattern: `change the requirement on (\S+) to In \[(.*)\](?: \(.*\))?`, follow: reader.replaceKey},
	{pattern: `remove what the pool requires of (\S+)`, follow: func(r reader, g []string) { r.removeKey(g[0]) }},
	{pattern: `remove it`, follow: func(r reader, _ []string) { r.removeKey(fit.ShortKey(r.culprit())) }},
	{pattern: `use a key in a domain of your own`, follow: func(r reader, _ []string) { r.write("example.com/own") }},
	{pattern: `set minValues of (\S+) to (\d+)`, follow: reader.setMinValues},
	{pattern: `set limits\.(\S+) to (\d\S*)`, follow: func(r reader, g []string) { r.pool().Limits[g[0]] = g[1] }},
	{
		pattern: `set limits\.cpu of (\S+) to (\d+)`,
		follow:  func(r reader, g []string) { r.named(g[0]).Limits["cpu"] = g[1] },
	},
	{
		pattern: `set limits\.cpu to the most vCPUs that the pool should ever have`,
		follow:  func(r reader, _ []string) { r.pool().Limits["cpu"] = "5000" },
	},
	{pattern: `set replicas to (\d+)`, follow: func(r reader, g []string) { r.pool().Replicas = new(number(g[0])) }},
	{pattern: `set osDiskSizeGB to (\d+)`, follow: reader.setDiskSize},
	{pattern: `have (.*) raised from (\d+) to (\d+) vCPUs`, follow: reader.raiseQuota},
	{pattern: `(?:write|did you mean) "([^"]*)"(?: as the name)?`, follow: func(r reader, g []string) { r.write(g[0]) }},
	{
		pattern: `write (\S+), which has the same fields`,
		follow:  func(r reader, g []string) { r.class().APIVersion = g[0] },
	},
	{
		pattern: `write group: karpenter\.azure\.com and kind: (\S+)`,
		follow:  func(r reader, g []string) { r.pool().ClassKind = g[0] },
	},
	{pattern: `did you mean (\S+) "([^"]*)"`, follow: reader.writeKeyAndValue},
	{
		pattern: `declare the taint kubernetes.azure.com/scalesetpriority=spot:NoSchedule in spec.template.spec.taints \(.*\)`,
		follow:  func(r reader, _ []string) { r.pool().SpotTaint = true },
	},
	{
		pattern: `remove spec.template.spec.startupTaints`,
		follow:  func(r reader, _ []string) { r.pool().StartupTaint = false },
	},
	{
		pattern: `remove artifactStreaming from the node class`,
		follow:  func(r reader, _ []string) { r.class().Streaming = false },
	},
	{pattern: `set maxPods to (\d+)`, follow: func(r reader, g []string) { r.class().MaxPods = number(g[0]) }},
	{pattern: `give each value a NodePool of its own`, follow: reader.keepFirstValue},
	{pattern: `run: kubectl delete nodepool (\S+)`, follow: reader.deletePool},
}

// remarks are the clauses that name no edit: they explain, or leave it to the user or to someone else what to change.
var remarks = []string{
	`ask Azure (for more quota|support for access to \S+)`,
	`check again( with the output of: az .*)?`,
	`choose amd64 sizes in their place`,
	`correct that field`,
	`do without the node class's .*`,
	`give its manifest too, or create it`,
	`give the node class a larger subnet with vnetSubnetID`,
	`lower maxPods`,
	`move the cluster to overlay`,
	`meet the policy`,
	`have the (node|cluster's) resource group( and the node resource group)? exempted`,
	`system nodes need a system agent pool of your own`,
	`artifact streaming needs the launcher machines`,
	`nodefit (fix tries|sizes --all lists) .*`,
	`another region may have the GPU that you want`,
	`it takes more than one change: .*`,
	`it may exist all the same: .*`,
	`its values are .*`,
	`there is no "\S+" either: .*`,
	`"\S+" is a value of \S+`,
	`one requirement cannot mix the two`,
	`a family is the first letter alone`,
	`an ephemeral OS disk needs other sizes, .*`,
	`managed disks work, but .*`,
	`quota pays for \d+ more vCPUs; .*`,
	`windows workloads need an agent pool in a cluster without NAP`,
	`if it is AKS's, write a NodePool of your own before you delete it: .*`,
}

var (
	sentenceEnd = regexp.MustCompile(`[.?]( |$)`)
	condition   = regexp.MustCompile(
		`^(If you want only ephemeral disks|If another GPU will do|For Linux nodes here|If it is AKS's and not your own|` +
			`For user nodes here|If you want Spot nodes|If the cluster's nodes do not have it|Once the pods wait [^,]*), `,
	)
	hiddenRules = regexp.MustCompile(` Then check again: this mistake hides (.*)\.$`)
	quoted      = regexp.MustCompile(`"([^"]*)"`)
	patterns    = map[string]*regexp.Regexp{}
)

func groupsOf(pattern, clause string) (groups []string, matches bool) {
	if patterns[pattern] == nil {
		patterns[pattern] = regexp.MustCompile(`(?i)^(?:` + pattern + `)$`)
	}
	match := patterns[pattern].FindStringSubmatch(clause)
	if match == nil {
		return nil, false
	}
	return match[1:], true
}

// step is an instruction as one clause gives it.
type step struct {
	instruction
	groups []string
}

// advice is what a remedy tells its reader.
type advice struct {
	// ways are the alternatives, each with all its steps.
	ways [][]step
	// hidden names the rules whose errors it says will show.
	hidden string
}

// readAdvice fails on a clause that is neither an instruction nor a remark, so that no edit goes untested.
func readAdvice(remedy string) (advice, error) {
	var a advice
	if match := hiddenRules.FindStringSubmatch(remedy); match != nil {
		a.hidden = match[1]
		remedy = strings.TrimSuffix(remedy, match[0])
	}
	remedy = strings.NewReplacer("? Then ", ", and ", ". Then ", ", and ").Replace(remedy)
	for _, sentence := range sentenceEnd.Split(remedy, -1) {
		for alternative := range strings.SplitSeq(condition.ReplaceAllString(sentence, ""), "; or ") {
			steps, err := readSteps(alternative)
			if err != nil {
				return advice{}, err
			}
			if len(steps) > 0 {
				a.ways = append(a.ways, steps)
			}
		}
	}
	return a, nil
}

func readSteps(alternative string) ([]step, error) {
	var steps []step
	for clause := range strings.SplitSeq(alternative, ", and ") {
		if s, found := readStep(clause); found {
			steps = append(steps, s)
			continue
		}
		if _, isRemark := groupsOf(strings.Join(remarks, "|"), clause); !isRemark && clause != "" {
			return nil, fmt.Errorf("the test cannot follow %q", clause)
		}
	}
	return steps, nil
}

func readStep(clause string) (step, bool) {
	for _, known := range instructions {
		if groups, matches := groupsOf(known.pattern, clause); matches {
			return step{instruction: known, groups: groups}, true
		}
	}
	return step{}, false
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns let only digits through
	return n
}

func quotedIn(text string) []string {
	var values []string
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		values = append(values, match[1])
	}
	return values
}

func (r reader) objectName() string {
	_, name, _ := strings.Cut(r.finding.Object, "/")
	return name
}

func (r reader) named(name string) *scenarioPool {
	return r.Pools[slices.IndexFunc(r.Pools, func(pool *scenarioPool) bool { return pool.Name == name })]
}

func (r reader) pool() *scenarioPool { return r.named(r.objectName()) }

func (r reader) class() *scenarioClass {
	if strings.HasPrefix(r.finding.Object, "AKSNodeClass/") {
		return r.Classes[r.objectName()]
	}
	return r.Classes[r.pool().ClassName]
}

// culprit is the key or value that the message quotes.
func (r reader) culprit() string { return quotedIn(r.finding.Message)[0] }

// terms lists the pool's requirements on a key, which is given without its domain.
func (r reader) terms(shortKey string) []*scenarioTerm {
	var terms []*scenarioTerm
	for i, written := range r.pool().Requirements {
		if fit.ShortKey(written.Key) == shortKey {
			terms = append(terms, &r.pool().Requirements[i])
		}
	}
	return terms
}

func (r reader) addRequirement(groups []string) {
	pool := r.pool()
	pool.Requirements = append(pool.Requirements, term(groups[0], groups[1], strings.Split(groups[2], ", ")...))
}

func (r reader) addValues(groups []string) {
	for _, written := range r.terms(groups[1]) {
		for _, value := range quotedIn(groups[0]) {
			written.Values = appendNew(written.Values, value)
		}
	}
}

func (r reader) removeValues(groups []string) {
	isNamed := func(value string) bool { return slices.Contains(quotedIn(groups[0]), value) }
	for _, written := range r.terms(groups[1]) {
		written.Values = slices.DeleteFunc(written.Values, isNamed)
	}
}

func (r reader) removeKey(shortKey string) {
	pool := r.pool()
	pool.Requirements = slices.DeleteFunc(
		pool.Requirements,
		func(t scenarioTerm) bool { return fit.ShortKey(t.Key) == shortKey },
	)
}

func (r reader) replaceKey(groups []string) {
	key := r.terms(groups[0])[0].Key
	r.removeKey(groups[0])
	r.addRequirement([]string{key, "In", groups[1]})
}

func (r reader) setMinValues(groups []string) {
	for _, written := range r.terms(groups[0]) {
		written.MinValues = min(written.MinValues, number(groups[1]))
	}
}

func (r reader) setDiskSize(groups []string) {
	r.class().DiskField = "osDiskSizeGB"
	r.class().DiskGiB = number(groups[0])
}

// raiseQuota does nothing unless the words give the limit that there is, and a higher one.
func (r reader) raiseQuota(groups []string) {
	from := number(groups[1])
	to := number(groups[2])
	for name, vCPUs := range r.Quota {
		if (quota.Entry{Name: name}).Title() == groups[0] && vCPUs[1] == from && to > from {
			r.Quota[name] = [2]int{vCPUs[0], to}
		}
	}
}

// write puts a word in the place of the one that the finding is about.
func (r reader) write(word string) {
	switch r.finding.Rule {
	case "invalid-manifest":
		r.class().ImageFamily = word
	case "unknown-field":
		r.class().DiskField = word
	case "missing-node-class":
		r.pool().ClassName = word
	case "unknown-label", "late-labels":
		for _, written := range r.terms(fit.ShortKey(r.culprit())) {
			written.Key = word
		}
	default:
		written, position := r.culpritValue()
		written.Values[position] = word
	}
}

// keepFirstValue leaves the one of the NodePools that has the first value.
func (r reader) keepFirstValue([]string) {
	written := r.terms(fit.ShortKey(r.culprit()))[0]
	written.Values = written.Values[:1]
}

func (r reader) writeKeyAndValue(groups []string) {
	written, position := r.culpritValue()
	written.Key = groups[0]
	written.Values[position] = groups[1]
}

// culpritValue finds the value that the message quotes, under the key that it names.
func (r reader) culpritValue() (written *scenarioTerm, position int) {
	for i, candidate := range r.pool().Requirements {
		isNamed := strings.Contains(strings.ToLower(r.finding.Message), fit.ShortKey(candidate.Key)+` "`)
		if position := slices.Index(candidate.Values, r.culprit()); isNamed && position >= 0 {
			return &r.pool().Requirements[i], position
		}
	}
	panic("the message names no value of the pool: " + r.finding.Message)
}

func (r reader) deletePool(groups []string) {
	r.Pools = slices.DeleteFunc(r.Pools, func(pool *scenarioPool) bool { return pool.Name == groups[0] })
}
