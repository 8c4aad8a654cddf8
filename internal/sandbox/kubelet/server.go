package kubelet

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// PodHeader names the pod that gave an answer. The body is the image of the container that has the port.
const PodHeader = "Sandbox-Pod"

// servers answer HTTP for one pod, one on each of its TCP ports.
type servers []*http.Server

func serve(pod *corev1.Pod, ip netip.Addr, counted *requests) (servers, error) {
	var started servers
	name := pod.Name
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.Protocol != corev1.ProtocolTCP {
				continue
			}
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: ip.AsSlice(), Port: int(port.ContainerPort)})
			if err != nil {
				return nil, errors.Join(err, started.close())
			}
			server := &http.Server{
				ReadHeaderTimeout: time.Minute,
				Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
					w.Header().Set(PodHeader, name)
					if request.URL.Path == MetricsPath {
						counted.expose(w)
						return
					}
					w.WriteHeader(counted.next())
					_, _ = io.WriteString(w, container.Image) // A client that has left is not the pod's problem.
				}),
			}
			go func() { _ = server.Serve(listener) }() // It ends only by close.
			started = append(started, server)
		}
	}
	return started, nil
}

// close is as abrupt as the exit of a process: requests under way get no answer.
func (s servers) close() (err error) {
	for _, server := range s {
		err = errors.Join(err, server.Close())
	}
	return err
}

// answer opens or closes the pod's ports.
func (r *record) answer(pod *corev1.Pod, answering bool, errorPercent int) (err error) {
	switch {
	case !answering:
		err, r.servers, r.requests = r.servers.close(), nil, nil
	case r.servers == nil:
		r.requests = &requests{errorPercent: errorPercent}
		r.servers, err = serve(pod, r.ip, r.requests)
	default:
		r.requests.setErrorPercent(errorPercent)
	}
	return err
}
