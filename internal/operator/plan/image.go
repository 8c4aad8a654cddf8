package plan

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/version"
)

var (
	// upstreamRepository matches Argo Rollouts' images and Red Hat's, also in a mirror.
	upstreamRepository = regexp.MustCompile(`(^|/)(argoproj/argo-rollouts|argo-rollouts-rhel\d+)$`)
	// mirroredRelease matches a release of Argo Rollouts in a mirror that has dropped the organisation.
	mirroredRelease = regexp.MustCompile(`(^|/)argo-rollouts:v\d+\.\d+`)
	// upstreamTag matches the tags of Argo Rollouts' releases. Ours have no v.
	upstreamTag = regexp.MustCompile(`^v\d+\.\d+`)
)

// resolveImage refuses Argo Rollouts' own images, which would not run with our roles and probes.
func resolveImage(spec v1alpha1.RolloutManagerSpec, fallback string) (string, *finding) {
	ownRepository, ownTag, ownDigest := splitImage(fallback)
	repository, tag, digest := splitImage(cmp.Or(spec.Image, fallback))
	isDigest := strings.Contains(spec.Version, ":")
	isOwn := spec.Version == ownTag || spec.Version == ownDigest
	switch {
	case spec.Image == "" && !isOwn && (isDigest || upstreamTag.MatchString(spec.Version)):
		return "", found(reasonPinned, "spec.version %s is taken for a release of Argo Rollouts, so nothing is changed: "+
			"remove it to run Outrigger, or set spec.image to an Outrigger image that has this version", spec.Version)
	case upstreamRepository.MatchString(repository) && spec.Image != "":
		return "", found(reasonPinned, "spec.image %s is Argo Rollouts, so nothing is changed: remove it and spec.version to run Outrigger", repository)
	case upstreamRepository.MatchString(repository):
		return "", found(reasonPinned, "The operator's %s names Argo Rollouts, so nothing is changed: remove that variable to run Outrigger", imageVariable)
	case mirroredRelease.MatchString(repository + ":" + cmp.Or(spec.Version, tag)):
		return "", found(reasonPinned, "%s:%s is taken for a release of Argo Rollouts, so nothing is changed: "+
			"remove it from spec.image and spec.version, or from the operator's %s, to run Outrigger", repository, cmp.Or(spec.Version, tag), imageVariable)
	case repository == "":
		return "", found(reasonInvalidSpec, "There is no image to run: set spec.image, or the operator's %s", imageVariable)
	case isDigest:
		return repository + "@" + spec.Version, nil
	case spec.Version != "":
		return repository + ":" + spec.Version, nil
	case spec.Image == "" || spec.Image == ownRepository:
		return fallback, nil
	case tag != "" || digest != "":
		return spec.Image, nil
	case upstreamRepository.MatchString(ownRepository):
		return repository + ":" + version.Version, nil
	}
	return repository + ":" + cmp.Or(ownTag, version.Version), nil
}

func splitImage(image string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	// A colon before the last slash is a registry's port.
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, tag, digest
}
