package migrate_test

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/jmespath/go-jmespath"

	"github.com/nodefit/nodefit/internal/doc"
)

// The flags are those of the Azure CLI's source. The refusals are from that, from FACTS.md and from AKS's documentation.
const (
	inGroup     = "-g= -n= --subscription= --query= -o= "
	onPool      = inGroup + "--cluster-name= "
	onFeature   = "--namespace= --name= --subscription= --query= -o="
	updateFlags = inGroup + `--yes --enable-managed-identity --assign-identity= --migrate-vmas-to-vms --load-balancer-sku=
		--load-balancer-backend-pool-type= --network-plugin= --network-plugin-mode= --network-policy= --network-dataplane=
		--enable-oidc-issuer --enable-workload-identity --node-provisioning-mode= --node-provisioning-default-pools=`

	routeTableID = groupID + "/providers/Microsoft.Network/routeTables/pods"
	identitiesID = groupID + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/"
)

var azCommands = map[string]*command{
	"az aks show":   {flags: inGroup, run: (*world).showCluster},
	"az aks update": {flags: updateFlags, changes: true, run: (*world).updateCluster},
	"az aks upgrade": {
		flags:   inGroup + "--yes --node-image-only --kubernetes-version=",
		changes: true,
		run:     (*world).upgradeCluster,
	},
	"az aks nodepool update": {
		flags:   onPool + "--disable-cluster-autoscaler --node-taints=",
		changes: true,
		run:     (*world).updatePool,
	},
	"az aks nodepool scale":  {flags: onPool + "--node-count=", changes: true, run: (*world).scalePool},
	"az aks nodepool delete": {flags: onPool, changes: true, run: (*world).deletePool},
	"az identity create":     {flags: inGroup, changes: true, run: (*world).createIdentity},
	"az identity show":       {flags: inGroup, run: (*world).showIdentity},
	"az identity federated-credential create": {
		flags:   inGroup + "--identity-name= --subject= --audiences= --issuer=",
		changes: true,
		run:     (*world).federate,
	},
	"az role assignment create": {
		flags:   "--assignee-principal-type= --assignee-object-id= --role= --scope=",
		changes: true,
		run:     (*world).assignRole,
	},
	"az role definition create":   {flags: "--subscription= --role-definition=", changes: true, run: (*world).defineRole},
	"az role definition list":     {flags: "--name= --scope= --query= -o=", run: (*world).listRoles},
	"az network vnet subnet show": {flags: "--ids= --query= -o=", run: (*world).showSubnet},
	"az account show":             {flags: "--query= -o=", run: (*world).showAccount},
	"az feature register":         {flags: onFeature, changes: true, run: (*world).registerFeature},
	"az feature show":             {flags: onFeature, run: (*world).showFeature},
	"az provider register":        {flags: onFeature, changes: true, run: (*world).registerProvider},
}

type azure struct {
	cluster             *doc.Node
	defaultSubscription string
	identities          map[string]bool
	// subjects gives the service account that may sign in as each identity.
	subjects             map[string]string
	roles                map[assignment]bool
	customRoles          map[string]bool
	featureState         string
	featureActive        bool
	kubeletsUsePrincipal bool
	// overlayFails makes the move to overlay fail after Azure has accepted it.
	overlayFails bool
}

type assignment struct{ identity, role, scope string }

func newAzure(cluster *doc.Node) azure {
	return azure{
		cluster:              cluster,
		defaultSubscription:  subscriptionID,
		identities:           map[string]bool{},
		subjects:             map[string]string{},
		roles:                map[assignment]bool{},
		customRoles:          map[string]bool{},
		featureState:         "NotRegistered",
		kubeletsUsePrincipal: !cluster.Get("identity").Present(),
	}
}

// checkScope refuses a call that could reach another group or subscription.
func (w *world) checkScope(tool string, c call) error {
	if tool != "az" || !c.has("-g") {
		return nil
	}
	return refuse(
		when(c.flags["-g"] != "g", "no such resource group"),
		when(c.flags["--subscription"] != subscriptionID, "no such subscription"),
	)
}

// query prints as az does: nothing for null, and text without quotes under -o tsv.
func query(c call, resource *doc.Node) (string, error) {
	var data any
	if err := json.Unmarshal(resource.JSON(), &data); err != nil {
		return "", err
	}
	result, err := jmespath.Search(c.flags["--query"], data)
	if err != nil || result == nil {
		return "", err
	}
	if text, isText := result.(string); isText && c.flags["-o"] == "tsv" {
		return text, nil
	}
	encoded, err := json.Marshal(result)
	return string(encoded), err
}

func (w *world) showCluster(c call) (string, error) {
	if c.flags["-n"] != w.get("name") {
		return "", errors.New("no such cluster")
	}
	return query(c, w.cluster)
}

func (w *world) showAccount(c call) (string, error) {
	return query(c, doc.TextMap(map[string]string{"id": w.defaultSubscription}))
}

func (w *world) showSubnet(c call) (string, error) {
	subnet := doc.TextMap(map[string]string{"id": c.flags["--ids"]})
	if w.get("networkProfile.networkPlugin") == "kubenet" {
		subnet = subnet.With(doc.Text(routeTableID), "routeTable", "id")
	}
	return query(c, subnet)
}

func (w *world) createIdentity(c call) (string, error) {
	w.identities[c.flags["-n"]] = true
	return "", nil
}

func (w *world) showIdentity(c call) (string, error) {
	name := c.flags["-n"]
	if !w.identities[name] {
		return "", errors.New("no such identity")
	}
	fields := map[string]string{
		"id":          identitiesID + name,
		"principalId": "principal:" + name,
		"clientId":    "client:" + name,
	}
	return query(c, doc.TextMap(fields))
}

func (w *world) federate(c call) (string, error) {
	w.subjects[c.flags["--identity-name"]] = c.flags["--subject"]
	return "", refuse(
		when(!w.identities[c.flags["--identity-name"]], "no such identity"),
		when(c.flags["--issuer"] != issuerURL, "not the cluster's issuer"),
	)
}

func (w *world) assignRole(c call) (string, error) {
	identity, isPrincipal := strings.CutPrefix(c.flags["--assignee-object-id"], "principal:")
	w.roles[assignment{identity: identity, role: c.flags["--role"], scope: c.flags["--scope"]}] = true
	return "", refuse(when(!isPrincipal || c.flags["--scope"] == "", "no such principal or scope"))
}

func (w *world) defineRole(c call) (string, error) {
	role, err := doc.FromJSON([]byte(c.flags["--role-definition"]))
	if err != nil {
		return "", err
	}
	name := role.Get("Name").Str()
	err = refuse(
		when(w.customRoles[name], "a role of that name exists"),
		when(role.At("AssignableScopes[0]").Str() != "/subscriptions/"+subscriptionID, "no such scope"),
	)
	w.customRoles[name] = true
	return "", err
}

func (w *world) listRoles(c call) (string, error) {
	if w.customRoles[c.flags["--name"]] {
		return query(c, doc.Texts(c.flags["--name"]))
	}
	return query(c, doc.List())
}

func (w *world) hasRole(identity, role, scope string) bool {
	return w.roles[assignment{identity: identity, role: role, scope: scope}]
}

func (w *world) registerFeature(call) (string, error) {
	if w.featureState != "Registered" {
		w.featureState = "Registering"
	}
	return "", nil
}

// showFeature lets a registration finish once it has been seen under way.
func (w *world) showFeature(c call) (string, error) {
	state := w.featureState
	if state == "Registering" {
		w.featureState = "Registered"
	}
	return query(c, doc.Of(doc.Members{"properties": doc.TextMap(map[string]string{"state": state})}))
}

func (w *world) registerProvider(call) (string, error) {
	w.featureActive = w.featureState == "Registered"
	return "", nil
}
