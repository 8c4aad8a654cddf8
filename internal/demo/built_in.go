package demo

import (
	_ "embed"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/examples"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

//go:embed rollback.yaml
var rollbackExample string

// builtIn is what the demo plays when it is given no manifests: an act for each example.
var builtIn = []struct {
	file, text       string
	image, nextImage string
	// nextErrors, if set, is the share of requests that the next version fails.
	nextErrors string
	act        act
}{
	{"examples/kafka-consumer.yaml", examples.KafkaConsumer, "busybox:1.36", "busybox:1.37", "",
		act{title: "Release a consumer that may never have a fourth pod", share: 18, play: releaseThroughFailover}},
	{"examples/routed-canary.yaml", examples.RoutedCanary, "nginx:1.27", "nginx:1.28", "",
		act{title: "Drain a node under a routed canary", share: 18, play: releaseThroughDrain}},
	{"rollback.yaml", rollbackExample, "registry.example.com/api:1.0", "registry.example.com/api:1.1", "40%",
		act{title: "Let analysis roll back a bad version", share: 5, play: releaseBadVersion}},
}

func builtInInput() (*input, error) {
	var documents []manifest.Document
	for _, example := range builtIn {
		read, err := manifest.Read([]string{"-"}, strings.NewReader(example.text))
		if err != nil {
			return nil, err
		}
		for i := range read {
			read[i].File = example.file
		}
		documents = append(documents, read...)
	}
	in, err := newInput(documents, func(template *corev1.PodTemplateSpec) string {
		container := &template.Spec.Containers[0]
		for _, example := range builtIn {
			if container.Image != example.image {
				continue
			}
			if container.Image = example.nextImage; example.nextErrors != "" {
				template.Annotations[sandbox.ErrorsAnnotation] = example.nextErrors
			}
		}
		return ""
	})
	if err != nil {
		return nil, err
	}
	in.acts = []act{{title: "Deploy the first versions", share: 9, play: deploy, cast: in.subjects[:2]}}
	for i, example := range builtIn {
		example.act.cast = in.subjects[i : i+1]
		in.acts = append(in.acts, example.act)
	}
	return in, nil
}
