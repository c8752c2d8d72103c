// FCL with OBBRSS trees, which serve both of its queries.
#include "proximity.hpp"

#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

struct Fcl {
    using Model = fcl::BVHModel<fcl::OBBRSSd>;
    std::unique_ptr<Model> fixed, moving;

    static std::unique_ptr<Model> modelOf(const Mesh &mesh) {
        std::vector<fcl::Vector3d> vertices;
        std::vector<fcl::Triangle> triangles;
        for (auto &v : mesh.vertices)
            vertices.emplace_back(v[0], v[1], v[2]);
        for (auto &t : mesh.triangles)
            triangles.emplace_back(t[0], t[1], t[2]);
        auto model = std::make_unique<Model>();
        model->beginModel(int(triangles.size()), int(vertices.size()));
        model->addSubModel(vertices, triangles);
        model->endModel();
        return model;
    }

    static fcl::Transform3d transformOf(const Pose &p) {
        return Eigen::Translation3d(p[0], p[1], p[2]) * fcl::Quaterniond(p[6], p[3], p[4], p[5]);
    }

    void build(const Mesh &a, const Mesh &b) {
        fixed = modelOf(a);
        moving = modelOf(b);
    }

    double distance(const Pose &pose) const {
        fcl::DistanceResultd result;
        fcl::distance(fixed.get(), fcl::Transform3d::Identity(), moving.get(), transformOf(pose),
                      fcl::DistanceRequestd(), result);
        return std::max(result.min_distance, 0.0);
    }

    bool intersects(const Pose &pose) const {
        fcl::CollisionResultd result;
        return fcl::collide(fixed.get(), fcl::Transform3d::Identity(), moving.get(),
                            transformOf(pose), fcl::CollisionRequestd(), result) > 0;
    }
};

int main(int count, char **words) {
    return measure<Fcl>(count, words);
}
