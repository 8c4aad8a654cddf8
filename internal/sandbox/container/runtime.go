package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/outrigger-cd/outrigger/internal/entrypoint"
)

// tokenSeconds is a year, because nothing here renews a token. It still ends with its pod.
const tokenSeconds = 365 * 24 * 60 * 60

// Runtime runs Binary in place of the images of Repository.
type Runtime struct {
	Repository, Binary string
	Client             kubernetes.Interface
	// Dir gets a folder for each namespace, with the pods' logs and homes.
	Dir string
	// Lifeline is held open by every process.
	Lifeline        *os.File
	WriteKubeconfig func(path, namespace, token string) error
}

// Find returns the pod's first container with the runtime's image, or nil.
func (r *Runtime) Find(pod *corev1.Pod) *corev1.Container {
	if i := slices.IndexFunc(pod.Spec.Containers, r.runs); i >= 0 {
		return &pod.Spec.Containers[i]
	}
	return nil
}

func (r *Runtime) runs(spec corev1.Container) bool { return RepositoryOf(spec.Image) == r.Repository }

// RepositoryOf drops an image's tag and digest.
func RepositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if i := strings.LastIndex(image, ":"); i > strings.LastIndex(image, "/") {
		return image[:i]
	}
	return image
}

// LogFile has the output of every process that has run for a pod of this name.
func (r *Runtime) LogFile(namespace, pod string) string {
	return filepath.Join(r.Dir, namespace, pod+".log")
}

func (r *Runtime) command(ctx context.Context, pod *corev1.Pod, spec *corev1.Container, address netip.Addr) (*exec.Cmd, error) {
	if err := r.checkSupport(pod, spec); err != nil {
		return nil, err
	}
	home := filepath.Join(r.Dir, pod.Namespace, string(pod.UID))
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	env, err := environment(pod, spec, address, apiSources(ctx, r.Client, pod))
	if err != nil {
		return nil, err
	}
	argv, err := commandLine(spec, env)
	if err != nil {
		return nil, err
	}

	// Of two variables with one name the later counts. Nothing is inherited, so the user's credentials stay out.
	cmd := &exec.Cmd{Path: r.Binary, Args: argv, Dir: home, ExtraFiles: []*os.File{r.Lifeline}, Env: []string{"HOME=" + home}}
	token, err := r.token(ctx, pod)
	if err != nil {
		return nil, fmt.Errorf("get a token: %w", err)
	}
	if token != "" {
		kubeconfig := filepath.Join(home, "kubeconfig")
		if err := r.WriteKubeconfig(kubeconfig, pod.Namespace, token); err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, "KUBECONFIG="+kubeconfig)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, entrypoint.BindAddressVariable+"="+address.String())
	return cmd, nil
}

func (r *Runtime) checkSupport(pod *corev1.Pod, spec *corev1.Container) error {
	for _, other := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if other.Name != spec.Name && r.runs(other) {
			return fmt.Errorf("the sandbox runs one process for a pod, but %s and %s both have Outrigger's image", spec.Name, other.Name)
		}
	}
	for _, probe := range []*corev1.Probe{spec.StartupProbe, spec.ReadinessProbe, spec.LivenessProbe} {
		if probe != nil && probe.TCPSocket == nil && (probe.HTTPGet == nil || probe.HTTPGet.Scheme != corev1.URISchemeHTTP) {
			return errors.New("the sandbox runs only HTTP and TCP probes")
		}
	}
	return nil
}

// commandLine returns argv, whose first word is one of the image's two names for the binary.
func commandLine(spec *corev1.Container, env map[string]string) ([]string, error) {
	command := spec.Command
	if len(command) == 0 {
		command = []string{entrypoint.Path}
	}
	argv := slices.Concat(command, spec.Args)
	for i, word := range argv {
		argv[i] = expand(word, env)
	}
	for _, program := range []string{entrypoint.Path, entrypoint.Binary} {
		if argv[0] == program || argv[0] == path.Base(program) {
			return argv, nil
		}
	}
	return nil, fmt.Errorf("the image has no program %q, only %s and %s", argv[0], entrypoint.Path, entrypoint.Binary)
}

// token is empty for a pod that has opted out of one.
func (r *Runtime) token(ctx context.Context, pod *corev1.Pod) (string, error) {
	accounts := r.Client.CoreV1().ServiceAccounts(pod.Namespace)
	account, err := accounts.Get(ctx, cmp.Or(pod.Spec.ServiceAccountName, "default"), metav1.GetOptions{})
	if err != nil || !*cmp.Or(pod.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken, new(true)) {
		return "", err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenSeconds))}}
	// A token can be bound only to a pod that names its account, and no admission plugin fills in the default here.
	if pod.Spec.ServiceAccountName != "" {
		request.Spec.BoundObjectRef = &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}
	}
	issued, err := accounts.CreateToken(ctx, account.Name, request, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return issued.Status.Token, nil
}
