package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/report"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/internal/where"
)

// regionSource gives where its regions, from the inputs or from Azure.
type regionSource struct {
	flags *azure
	repo  *loaded
	live  bool
	// chosen is empty for all.
	chosen []string
	// wantsSize is set where only some sizes matter.
	wantsSize func(name string) bool
	progress  *report.Progress

	client *arm.Client
	notes  []finding.Finding
}

func (s *regionSource) connect(ctx context.Context) (client *arm.Client, err error) {
	if s.client == nil {
		s.client, err = s.flags.connect(ctx)
	}
	return s.client, err
}

// read gives the regions, with the policy that reaches a cluster like the model, and what else can be asked of Azure.
func (s *regionSource) read(ctx context.Context, model *aks.Cluster) ([]*estate.Region, where.Options, error) {
	if !s.live {
		regions, err := s.exported()
		return regions, where.Options{}, err
	}
	client, err := s.connect(ctx)
	if err != nil {
		return nil, where.Options{}, err
	}
	var policy *arm.Fetched
	var policyErr error
	var reading sync.WaitGroup
	reading.Go(func() { policy, policyErr = client.FetchPolicy(ctx, inSubscription(model, client)) })
	regions, options, err := s.fetched(ctx, client)
	reading.Wait()
	if err = cmp.Or(err, policyErr); err != nil {
		return nil, options, err
	}
	return regions, options, s.givePolicy(regions, policy)
}

// inSubscription is nil for a cluster of another subscription than the client's.
func inSubscription(cluster *aks.Cluster, client *arm.Client) *aks.Cluster {
	if cluster == nil || !strings.EqualFold(cluster.ID.Subscription(), client.Subscription) {
		return nil
	}
	return cluster
}

// exported gives the chosen regions among the inputs. One that has no data there is in the answer too, as unknown.
func (s *regionSource) exported() ([]*estate.Region, error) {
	regions, unplaced := s.repo.Regions()
	for _, usage := range unplaced {
		s.notes = append(s.notes, usage.Warning)
	}
	if chosen := normalRegions(s.chosen); len(chosen) > 0 {
		regions = slices.DeleteFunc(regions, func(r *estate.Region) bool { return !slices.Contains(chosen, r.Region) })
		for _, name := range chosen {
			if slices.ContainsFunc(regions, func(r *estate.Region) bool { return r.Region == name }) {
				continue
			}
			if err := new(estate.Estate).CheckRegion(name); err != nil {
				return nil, fmt.Errorf("--regions: %w", err)
			}
			regions = append(regions, &estate.Region{Location: estate.Location{Region: name}})
		}
	}
	if len(regions) == 0 {
		return nil, errors.New(
			"no export says which region it is of: keep each region's usage in a folder with its size listing, or use --live",
		)
	}
	return regions, nil
}

func (s *regionSource) fetched(ctx context.Context, client *arm.Client) ([]*estate.Region, where.Options, error) {
	options := where.Options{SpotScores: client.SpotScores}
	names, err := regionsOf(ctx, client, s.chosen)
	if err != nil {
		return nil, options, err
	}
	query := arm.RegionQuery{Regions: names, WantsSize: s.wantsSize}
	if s.wantsSize != nil || len(names) > where.MostWholePriceLists {
		query.NoPrices = true
		options.Prices = client.Prices
	}
	regions, err := fetchRegions(ctx, client, query, s.progress)
	return regions, options, err
}

// givePolicy gives every region what Azure has of policy, under what the files have.
func (s *regionSource) givePolicy(regions []*estate.Region, policy *arm.Fetched) error {
	exports, err := policy.Exports()
	if err != nil {
		return err
	}
	assembly, err := azjson.Assemble(slices.Concat(s.repo.Policy(), exports)...)
	if err != nil {
		return err
	}
	for _, region := range regions {
		region.TakePolicy(assembly.Estate)
		region.HasPolicy = assembly.Estate.Fetched(estate.PartAssignments) // files cannot stand in for what Azure withholds
		region.Missing = append(region.Missing, policy.Record.Missing...)
	}
	return nil
}

func fetchRegions(
	ctx context.Context,
	client *arm.Client,
	query arm.RegionQuery,
	progress *report.Progress,
) ([]*estate.Region, error) {
	regions := make([]*estate.Region, len(query.Regions))
	step := progress.Counter("regions read", len(regions))
	err := client.FetchRegions(ctx, query, func(fetched *arm.Fetched) error {
		regions[slices.Index(query.Regions, fetched.Location.Region)] = fetched.Region()
		step()
		return nil
	})
	return regions, err
}

// allRegions stands in --regions for all the subscription's.
const allRegions = "all"

// normalRegions spells each region as Azure does, and lists it once. It is empty for all.
func normalRegions(written []string) []string {
	var names []string
	for _, name := range written {
		names = append(names, vmsize.NormalRegion(name))
	}
	if slices.Contains(names, allRegions) {
		return nil
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// regionsOf gives the chosen regions, or all the subscription's. Azure is asked about a name that nodefit does not know.
func regionsOf(ctx context.Context, client *arm.Client, chosen []string) ([]string, error) {
	chosen = normalRegions(chosen)
	var known estate.Estate
	unknown := slices.DeleteFunc(slices.Clone(chosen), func(name string) bool { return known.CheckRegion(name) == nil })
	if len(chosen) > 0 && len(unknown) == 0 {
		return chosen, nil
	}
	all, err := client.Regions(ctx)
	if err != nil || len(chosen) == 0 {
		return all, err
	}
	const mostTypos = 2
	for _, name := range unknown {
		if slices.Contains(all, name) {
			continue
		}
		if near := finding.Nearest(name, all, mostTypos); near != "" {
			return nil, fmt.Errorf("--regions: the subscription has no region %q; did you mean %q?", name, near)
		}
		return nil, fmt.Errorf("--regions: the subscription has no region %q", name)
	}
	return chosen, nil
}
