package karpenter

import (
	"fmt"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
)

func tagsHash(class *v1beta1.AKSNodeClass) string { return digest(fmt.Sprint(class.Spec.Tags)) }

// classTags is the tags that follow from a machine's NodePool and node class, and change with them.
func (p *parts) classTags(claim *karpv1.NodeClaim, class *v1beta1.AKSNodeClass) map[string]string {
	tags := fit.NodeTags(claim.Labels[karpv1.NodePoolLabelKey], class)
	tags[fit.TagCluster] = p.identity.name
	tags[tagTagsHash] = tagsHash(class)
	return tags
}

// launchTags is all the tags of a new machine.
func (p *parts) launchTags(claim *karpv1.NodeClaim, class *v1beta1.AKSNodeClass) map[string]string {
	tags := p.classTags(claim, class)
	tags[launcher.TagClusterUID] = string(p.identity.uid)
	tags[tagClassHash] = class.Hash()
	tags[tagHashVersion] = v1beta1.HashVersion
	if latest := p.images.known().LatestVersion(); latest != "" {
		tags[launcher.TagImages] = latest
	}
	return tags
}
