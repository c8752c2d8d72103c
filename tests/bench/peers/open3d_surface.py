"""Open3D's surface voxelization. Usage: MESH RESOLUTION..."""
import re
import sys

import open3d as o3d
from benchmark_json import measure, report

mesh = o3d.io.read_triangle_mesh(sys.argv[1])
low, high = mesh.get_min_bound(), mesh.get_max_bound()
voxelize = o3d.geometry.VoxelGrid.create_from_triangle_mesh_within_bounds
for resolution in sys.argv[2:]:
    size = max(high - low) / int(resolution)
    # Open3D centres its first voxel on the lower bound; this gives it meshmark's lattice.
    measure(resolution, lambda: voxelize(mesh, size, low + size / 2, high + size / 2),
            lambda grid: {"voxels": int(re.search(r"(\d+) voxels", repr(grid))[1])})
report()
