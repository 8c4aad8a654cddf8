package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

const (
	homeNamespace  = "argo-rollouts"
	serviceAccount = "argo-rollouts"
	// patience bounds each wait. It is for a controller that hangs, not one that is slow.
	patience = 10 * time.Minute
)

// site is a new cluster that is set up for one subject.
type site struct {
	subject    subject
	bare       bool
	cluster    *sandbox.Cluster
	client     kubernetes.Interface
	kubeconfig string
	// namespaces is how many of the applications' namespaces exist.
	namespaces int
	// giveWay lets the other subjects have a turn. A machine's speed drifts, so what is compared must alternate.
	giveWay func()
	// fail ends the measurement from the background.
	fail context.CancelCauseFunc
}

func withSite(ctx context.Context, subject subject, bare bool, measure func(context.Context, *site) error) (err error) {
	cluster, err := sandbox.Start(ctx, sandbox.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	s := &site{subject: subject, bare: bare, cluster: cluster, kubeconfig: filepath.Join(cluster.Dir(), "controller.kubeconfig")}
	if s.client, err = kubernetes.NewForConfig(cluster.Config()); err != nil {
		return err
	}
	ctx, s.fail = context.WithCancelCause(ctx)
	defer s.fail(nil)
	go func() {
		<-cluster.Done()
		s.fail(cluster.Err())
	}()
	for _, step := range []func(context.Context) error{s.replaceCRDs, s.install, s.classifyRequests} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	log.Print("  the cluster is up")
	if err = measure(ctx, s); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (s *site) replaceCRDs(ctx context.Context) error {
	if s.subject.crds == "" {
		return nil
	}
	client, err := apiextensions.NewForConfig(s.cluster.Config())
	if err != nil {
		return err
	}
	files, err := os.ReadDir(s.subject.crds)
	if err != nil {
		return err
	}
	hasRollouts := false
	for _, file := range files {
		path := filepath.Join(s.subject.crds, file.Name())
		var wanted apiextensionsv1.CustomResourceDefinition
		document, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(document, &wanted)
		}
		if err == nil && wanted.Kind == "CustomResourceDefinition" {
			hasRollouts = hasRollouts || wanted.Spec.Names.Kind == rollouts.name
			err = replaceCRD(ctx, client.CustomResourceDefinitions(), &wanted)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if !hasRollouts {
		return fmt.Errorf("%s has no CRD of Rollouts", s.subject.crds)
	}
	return nil
}

func replaceCRD(ctx context.Context, client apiextensions.CustomResourceDefinitionInterface, wanted *apiextensionsv1.CustomResourceDefinition) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		crd, err := client.Get(ctx, wanted.Name, metav1.GetOptions{})
		if err == nil {
			crd.Spec = wanted.Spec
			_, err = client.Update(ctx, crd, metav1.UpdateOptions{})
		}
		return err
	})
}

// install makes what a default install has besides the controller, and a kubeconfig with its ServiceAccount's token.
func (s *site) install(ctx context.Context) error {
	core, create := s.client.CoreV1(), metav1.CreateOptions{}
	err := errors.Join(
		errorOf(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: named(homeNamespace)}, create)),
		errorOf(core.ConfigMaps(homeNamespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: named("argo-rollouts-config")}, create)),
		errorOf(core.Secrets(homeNamespace).Create(ctx, &corev1.Secret{ObjectMeta: named("argo-rollouts-notification-secret")}, create)),
		errorOf(core.ServiceAccounts(homeNamespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: named(serviceAccount)}, create)),
		errorOf(s.client.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: named(serviceAccount),
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: homeNamespace, Name: serviceAccount}},
		}, create)),
	)
	if err != nil {
		return err
	}
	day := authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}
	token, err := core.ServiceAccounts(homeNamespace).CreateToken(ctx, serviceAccount, &authenticationv1.TokenRequest{Spec: day}, create)
	if err != nil {
		return err
	}
	config := rest.AnonymousClientConfig(s.cluster.Config())
	config.BearerToken = token.Status.Token
	return sandbox.WriteKubeconfig(s.kubeconfig, config)
}

// makeRoom creates the namespaces of the first count applications.
func (s *site) makeRoom(ctx context.Context, count int) error {
	from := s.namespaces
	s.namespaces = max(from, (count+appsPerNamespace-1)/appsPerNamespace)
	return inParallel(ctx, s.namespaces-from, func(ctx context.Context, i int) error {
		namespace := &corev1.Namespace{ObjectMeta: named(app((from + i) * appsPerNamespace).namespace())}
		return errorOf(s.client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}))
	})
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func errorOf[T any](_ T, err error) error { return err }

func inParallel(ctx context.Context, count int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// eventually repeats check until it passes, and otherwise returns its last complaint.
func eventually(ctx context.Context, limit time.Duration, check func() error) error {
	for deadline := time.Now().Add(limit); ; {
		complaint := check()
		if complaint == nil || time.Now().After(deadline) {
			return complaint
		}
		if err := delay.Sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}
