import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.cli import main
from tests.model.test_threads import blas_threads

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture
def rows(rng):
    frame = pd.DataFrame(rng.normal(size=(900, 3)), columns=["x0", "x1", "x2"])
    return frame.assign(label=np.repeat(["ill", "well", "worse"], 300))


def assert_same(classes, expected):
    assert (classes.labels, classes.features) == (expected.labels, expected.features)
    assert classes.counts.tolist() == expected.counts.tolist()
    np.testing.assert_allclose(classes.means, expected.means, rtol=0, atol=1e-15)
    np.testing.assert_allclose(classes.covariances, expected.covariances, rtol=0, atol=1e-14)


def test_collections(rows):
    import dask.array
    import dask.dataframe

    X, y, threads = rows.iloc[:, :3], rows.label.to_numpy(str), blas_threads()
    expected = ct.ClassMoments.from_data(X, y)
    frame = dask.dataframe.from_pandas(
        pd.concat([rows, rows.assign(x0=99.0)], ignore_index=True), 18
    )
    assert_same(ct.summarize(frame[frame.x0 < 99], "label"), expected)
    arrays = dask.array.from_array(X.to_numpy(), (70, 2)), dask.array.from_array(y, 400)
    assert_same(ct.summarize(*arrays), expected)
    parts = [dask.delayed(rows[:500]), dask.delayed(rows[500:])]
    assert_same(ct.summarize(parts, "label"), expected)
    assert blas_threads() == threads
    with pytest.raises(ct.InputError, match="900 rows, but 899 labels"):
        ct.summarize(arrays[0], arrays[1][1:])


@pytest.mark.skipif(sys.platform != "linux", reason="finds the reader of a named pipe in /proc")
def test_a_worker_is_killed_midway(rows, tmp_path, capsys):
    paths = [tmp_path / f"{index}.csv" for index in range(9)]
    for index, path in enumerate(paths):
        rows[index::9].to_csv(path, index=False)
    expected = ct.summarize(paths, "label")
    held = paths[4].rename(tmp_path / "held.csv")
    os.mkfifo(paths[4])

    def has_open(path):
        return any(os.path.realpath(each) == str(path) for each in os.scandir("/proc/self/fd"))

    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address=None,
            local_directory=tmp_path / "workers",
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        processes = client.run(os.getpid)
        options = ["--label", "label", "--scheduler", cluster.scheduler_address, "--output"]
        job = thread.submit(main, ["summarize", *map(str, [*paths, *options, tmp_path / "m.json"])])

        # The worker that reads the pipe dies with its file half read.
        with paths[4].open("r+b", buffering=0) as pipe:
            pipe.write(held.read_bytes()[:1000])
            deadline, victim = time.monotonic() + 30, None
            while not (victim and any(client.has_what().values())):
                assert time.monotonic() < deadline and not job.done()
                time.sleep(0.02)
                readers = client.run(has_open, paths[4])
                victim = next((worker for worker in readers if readers[worker]), None)
            held.replace(paths[4])
            os.kill(processes[victim], signal.SIGKILL)
        assert job.result(60) == 0
        assert victim not in client.nthreads()
        assert_same(ct.read_moments(tmp_path / "m.json"), expected)

        rows.assign(patient=rows.index // 3).to_csv(visits := tmp_path / "visits.csv", index=False)
        assert main(["summarize", *map(str, [visits, *options, tmp_path / "v.json"])]) == 0
        assert ct.read_moments(tmp_path / "v.json").effective_counts.tolist() == [100] * 3

        paths[0].write_text("x0,x1,x2,label\n1,1,1,ill\n2,2,2,ill\noops,3,3,well\n")
        assert main(["summarize", *map(str, [*paths, *options, tmp_path / "n.json"])]) == 2
        assert "line 4, column 'x0' holds 'oops'" in capsys.readouterr().err
