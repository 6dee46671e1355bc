"""pool.h: barriers, floating-point modes, forks and CPU quotas."""

import pytest

UNLIMITED = 2**31 - 1


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("most", [1, 8])
def test_pool(build_c, compiler, most):
    build_c("threads", compiler, f"-DMC_MAX_THREADS={most}")(env={"ASAN_OPTIONS": "allocator_may_return_null=1"})


def test_pool_on_arm(build_c):
    build_c("threads", "aarch64-linux-gnu-gcc", "-DMC_MAX_THREADS=4")("no-fork")


@pytest.mark.full
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_pool_has_no_data_race(build_c, compiler):
    build_c("threads", compiler, "-DMC_MAX_THREADS=8", sanitize="thread")("no-fork")


@pytest.mark.parametrize(
    ("groups", "files", "cpus"),
    [
        ("", {}, UNLIMITED),
        ("0::/\n", {"cpu.max": "max 100000\n"}, UNLIMITED),
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/a/b\n", {"a/b/cpu.max": "400000 100000\n", "a/cpu.max": "200000 100000\n"}, 2),
        ("0::/a/b\n", {"a/b/cpu.max": "5000 100000\n", "a/cpu.max": "max 100000\n"}, 1),
        ("3:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, UNLIMITED),
        (
            "4:cpuset:/x\n3:cpu,cpuacct:/seen/from/the/host\n0::/\n",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n"},
            4,
        ),
        ("2:cpuacct,cpu:/\n", {"cpuacct,cpu/cpu.cfs_quota_us": "20\n", "cpuacct,cpu/cpu.cfs_period_us": "10\n"}, 2),
        ("2:cpuacct:/\n", {"cpuacct/cpu.cfs_quota_us": "20\n", "cpuacct/cpu.cfs_period_us": "10\n"}, UNLIMITED),
        ("nonsense\n0::/" + "long/" * 200, {"cpu.max": "100000 0\n"}, UNLIMITED),
    ],
)
def test_quota(build_c, tmp_path, groups, files, cpus):
    (tmp_path / "cgroup").write_text(groups)
    for name, text in files.items():
        path = tmp_path / "mount" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert int(build_c("quota", "gcc")(tmp_path, tmp_path / "mount").stdout) == cpus
