//! How many of the machine's CPUs are at work, on average, for any process.

#[cfg(not(windows))]
pub struct CpuUse(sysinfo::System);

#[cfg(not(windows))]
impl CpuUse {
    pub fn watch() -> Self {
        let mut system = sysinfo::System::new();
        system.refresh_cpu_usage();
        Self(system)
    }

    /// Since the watch began.
    pub fn busy_cpus(mut self) -> f64 {
        self.0.refresh_cpu_usage();
        f64::from(self.0.global_cpu_usage()) / 100.0 * self.0.cpus().len() as f64
    }
}

/// `sysinfo` would need Windows's performance counters, and crashes under Wine for want of them.
#[cfg(windows)]
pub struct CpuUse(std::time::Instant, f64);

#[cfg(windows)]
impl CpuUse {
    pub fn watch() -> Self {
        Self(std::time::Instant::now(), Self::busy_seconds())
    }

    /// Since the watch began. Past 64 CPUs, it sees only this thread's group.
    pub fn busy_cpus(self) -> f64 {
        (Self::busy_seconds() - self.1) / self.0.elapsed().as_secs_f64()
    }

    #[allow(unsafe_code)]
    fn busy_seconds() -> f64 {
        use windows_sys::Win32::Foundation::FILETIME;
        let [mut idle, mut kernel, mut user] = [FILETIME::default(); 3];
        // SAFETY: it only fills in these three, and leaves them zero if it fails.
        unsafe { windows_sys::Win32::System::Threading::GetSystemTimes(&mut idle, &mut kernel, &mut user) };
        let seconds =
            |time: FILETIME| (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)) as f64 * 1e-7;
        // The kernel's time includes the idle time.
        seconds(kernel) + seconds(user) - seconds(idle)
    }
}
