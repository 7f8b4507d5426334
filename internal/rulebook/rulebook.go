// Package rulebook knows the rules of every command. One annotation can silence any of them, whichever command reads it.
package rulebook

import (
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/fix"
	"github.com/nodefit/nodefit/internal/migrate"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/pools"
)

// Descriptions holds each rule's description, by its name.
func Descriptions() map[string]string {
	descriptions := map[string]string{}
	for _, rule := range slices.Concat(check.Rules, plan.Rules, fix.Rules, agentpool.Rules(), pools.Rules, migrate.Rules()) {
		descriptions[rule.Name] = rule.Description
	}
	return descriptions
}

// Names lists the rules' names.
func Names() []string { return slices.Sorted(maps.Keys(Descriptions())) }
