package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/outrigger-cd/outrigger/internal/identity"
)

const (
	settledRevisions = 3
	original         = app(0)
)

// prototype is a Rollout that the subject's own controller has taken through its revisions, as JSON.
type prototype struct {
	rollout   string
	sets      map[string]string // By hash.
	templates []string          // One for each revision.
	hashes    []string          // Of those.
	uids      []string
}

func (s *site) makePrototype(ctx context.Context) (*prototype, error) {
	if err := s.makeRoom(ctx, 1); err != nil {
		return nil, err
	}
	o, err := s.observe(ctx)
	if err != nil {
		return nil, err
	}
	defer o.stop()
	c, err := s.startController(ctx)
	if err != nil {
		return nil, err
	}
	defer c.stop()
	for revision := 1; revision <= settledRevisions; revision++ {
		if _, err := s.release(ctx, o, 1, revision); err != nil {
			return nil, err
		}
	}
	if err := s.verifyRelease(ctx, 1, settledRevisions); err != nil {
		return nil, err
	}
	if err := c.awaitIdle(ctx, idleController); err != nil {
		return nil, err
	}
	return s.readPrototype(ctx)
}

func (s *site) readPrototype(ctx context.Context) (*prototype, error) {
	var rollout unstructured.Unstructured
	err := decode(ctx, s.request("GET").Namespace(original.namespace()).Name(original.name()), &rollout)
	if err != nil {
		return nil, err
	}
	p := &prototype{sets: map[string]string{}}
	if p.rollout, err = p.keep(&rollout); err != nil {
		return nil, err
	}
	sets, err := s.client.AppsV1().ReplicaSets(original.namespace()).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, set := range sets.Items {
		set.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
		if p.sets[set.Labels["rollouts-pod-template-hash"]], err = p.keep(&set); err != nil {
			return nil, err
		}
	}
	// What is hashed is the stored template, which has the CRD's defaults.
	var fields struct {
		Spec struct{ Template json.RawMessage }
	}
	if err := json.Unmarshal([]byte(p.rollout), &fields); err != nil {
		return nil, err
	}
	for revision := 1; revision <= settledRevisions; revision++ {
		template := strings.Replace(string(fields.Spec.Template), original.image(settledRevisions), original.image(revision), 1)
		hash, err := hashOf(template)
		if err != nil {
			return nil, err
		}
		if p.sets[hash] == "" {
			return nil, fmt.Errorf("no ReplicaSet has %s, the hash of revision %d, so copies would not be settled", hash, revision)
		}
		p.templates, p.hashes = append(p.templates, template), append(p.hashes, hash)
	}
	return p, nil
}

func (p *prototype) keep(object metav1.Object) (string, error) {
	object.SetResourceVersion("")
	p.uids = append(p.uids, string(object.GetUID()))
	text, err := json.Marshal(object)
	return string(text), err
}

// copyAs returns the Rollout and its ReplicaSets with another application's names, hashes and UIDs.
func (p *prototype) copyAs(a app) ([]stored, error) {
	pairs := []string{original.name(), a.name(), original.namespace(), a.namespace()}
	rename := strings.NewReplacer(pairs...)
	for i, template := range p.templates {
		hash, err := hashOf(rename.Replace(template))
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, p.hashes[i], hash)
	}
	for _, uid := range p.uids {
		pairs = append(pairs, uid, string(uuid.NewUUID()))
	}
	replace := strings.NewReplacer(pairs...).Replace
	objects := []stored{storedAt("argoproj.io/rollouts", a.namespace(), a.name(), []byte(replace(p.rollout)))}
	for hash, set := range p.sets {
		objects = append(objects, storedAt("replicasets", a.namespace(), a.name()+"-"+replace(hash), []byte(replace(set))))
	}
	return objects, nil
}

func hashOf(text string) (string, error) {
	var template corev1.PodTemplateSpec
	err := json.Unmarshal([]byte(text), &template)
	return identity.OfTemplate(&template, nil).Current, err
}
