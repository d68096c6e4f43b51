package proc

// The numbers of macOS's C interfaces. .ci/macos checks each against the expression beside it, in Apple's headers.
//
//nolint:unused // some serve only the files for darwin
const (
	stateStopped = 4      // SSTOP
	stateZombie  = 5      // SZOMB
	flagExiting  = 0x2000 // P_WEXIT

	listByUser   = 4    // PROC_UID_ONLY
	listByParent = 6    // PROC_PPID_ONLY
	pathSize     = 4096 // PROC_PIDPATHINFO_MAXSIZE

	taskInfo     = 4  // PROC_PIDTASKINFO
	taskInfoSize = 96 // sizeof(struct proc_taskinfo)
	taskUserAt   = 16 // offsetof(struct proc_taskinfo, pti_total_user)
	taskSystemAt = 24 // offsetof(struct proc_taskinfo, pti_total_system)

	folderInfo     = 9    // PROC_PIDVNODEPATHINFO
	folderInfoSize = 2352 // sizeof(struct proc_vnodepathinfo)
	folderPathAt   = 152  // offsetof(struct proc_vnodepathinfo, pvi_cdir.vip_path)

	descriptorList     = 1 // PROC_PIDLISTFDS
	descriptorSize     = 8 // sizeof(struct proc_fdinfo)
	descriptorNumberAt = 0 // offsetof(struct proc_fdinfo, proc_fd)
	descriptorTypeAt   = 4 // offsetof(struct proc_fdinfo, proc_fdtype)
	descriptorIsFile   = 1 // PROX_FDTYPE_VNODE
	descriptorIsSocket = 2 // PROX_FDTYPE_SOCKET

	fileInfo     = 2    // PROC_PIDFDVNODEPATHINFO
	fileInfoSize = 1200 // sizeof(struct vnode_fdinfowithpath)
	fileFlagsAt  = 0    // offsetof(struct vnode_fdinfowithpath, pfi.fi_openflags)
	fileOffsetAt = 8    // offsetof(struct vnode_fdinfowithpath, pfi.fi_offset)
	filePathAt   = 176  // offsetof(struct vnode_fdinfowithpath, pvip.vip_path)
	fileAppends  = 8    // FAPPEND

	socketInfo      = 3   // PROC_PIDFDSOCKETINFO
	socketInfoSize  = 792 // sizeof(struct socket_fdinfo)
	socketHandleAt  = 168 // offsetof(struct socket_fdinfo, psi.soi_pcb)
	socketOptionsAt = 188 // offsetof(struct socket_fdinfo, psi.soi_options)
	socketKindAt    = 256 // offsetof(struct socket_fdinfo, psi.soi_kind)
	socketListens   = 2   // SO_ACCEPTCONN
	socketIsTCP     = 2   // SOCKINFO_TCP
	socketIsUnix    = 3   // SOCKINFO_UN

	unixPeerAt = 272 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_conn_pcb)
	unixPathAt = 282 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_addr.ua_sun.sun_path)

	tcpFarPortAt  = 264 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_fport)
	tcpNearPortAt = 268 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_lport)
	tcpVersionsAt = 288 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_vflag)
	tcpFarHostAt  = 296 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_faddr)
	tcpNearHostAt = 312 // offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_laddr)
	tcpIPv4At     = 12  // offsetof(struct in4in6_addr, i46a_addr4)
	tcpHasIPv6    = 2   // INI_IPV6
)
