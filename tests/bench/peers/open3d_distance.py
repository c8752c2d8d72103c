"""Open3D's signed distances at the voxels' centres. Usage: MESH RESOLUTION OUTPUT.npy"""
import sys

import numpy as np
import open3d as o3d
from benchmark_json import measure, report

mesh = o3d.io.read_triangle_mesh(sys.argv[1])
low, high = mesh.get_min_bound(), mesh.get_max_bound()
size = max(high - low) / int(sys.argv[2])
dims = np.ceil((high - low) / size - 1e-5).astype(int)
centres = low + (np.stack(np.indices(dims), axis=-1) + 0.5) * size
points = o3d.core.Tensor(centres.astype(np.float32))
triangles = o3d.t.geometry.TriangleMesh.from_legacy(mesh)


def distances():
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(triangles)
    return scene.compute_signed_distance(points)


def difference(theirs):
    return {"difference": float(abs(abs(theirs.numpy()) - abs(np.load(sys.argv[3]))).max() / size)}


measure("dense", distances, difference, repetitions=2)
report()
